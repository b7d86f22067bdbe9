"""Failures that are expected, each with a message written for the owner."""


class GreenroomError(Exception):
    """Shown as one message, without a traceback."""


class ServiceError(GreenroomError):
    """An outside service did not do what was asked. The subclass says what is safe to do next."""

    retry_after: float = 60.0
    """How long to wait before asking it again."""


class NotSent(ServiceError):
    """The request surely had no effect, so it may be repeated. Unless a subclass says more, only this item waits."""

    def __init__(self, message: str, retry_after: float = 30.0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class NeverArrived(NotSent):
    """A look-up shows that a lost write can safely be made again."""


class RateLimited(NotSent):
    """The service asked for a pause in this class of request."""


class AccountProblem(NotSent):
    """The whole account is unusable for now: unclaimed, a refused key, no credit."""

    def __init__(self, message: str, retry_after: float = 900.0) -> None:
        super().__init__(message, retry_after)


class Suspended(AccountProblem):
    """Freezes the account until the owner lifts the freeze."""


class Uncertain(ServiceError):
    """The request may have had its effect: a timeout, a 5xx or an unreadable reply."""


class Unreadable(Uncertain):
    """The service itself answered, but with something too large or of the wrong shape."""


class Refused(ServiceError):
    """The service's own, understood and final no. Repeating the request would not help."""


class Withheld(Refused):
    """No request was made, because a block list, an opt-out or another rule forbids it."""
