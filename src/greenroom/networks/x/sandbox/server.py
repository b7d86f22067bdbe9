"""Serves the sandbox: checks each request's signature and rate, and words faults as X does."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from greenroom.core.clock import MINUTE
from greenroom.core.integration import Enrolment, Integration, Profile, Stage
from greenroom.networks.x.credentials import KEYS
from greenroom.networks.x.sandbox.routes import Call, endpoint_for
from greenroom.networks.x.sandbox.signatures import is_signed, oauth_parameters
from greenroom.networks.x.sandbox.world import DUPLICATE, XWorld, pace, problem, show_post
from greenroom.networks.x.settings import API, HOST, XSettings
from greenroom.social.sandbox.faults import Fault
from greenroom.social.sandbox.server import HttpError, Json, MicroblogSandbox, Respond
from greenroom.social.sandbox.world import Post, User, Window

_CLOCK_TOLERANCE = 5 * MINUTE
_FAULTS = {
    "error": (503, "Service Unavailable", ""),
    "hang": (503, "Service Unavailable", ""),
    "usage_cap": (429, "Usage cap exceeded: Monthly product cap", "usage-capped"),
    "no_credit": (402, "Your enrolled account does not have any credits to fulfill this request.", "credits"),
    "spend_cap": (403, "SpendCapReached", "credits"),
    "client_forbidden": (403, "This app is not enrolled in a project.", "client-forbidden"),
    "unauthorized": (401, "Unauthorized", ""),
    "suspend": (403, "Your account is suspended and is not permitted to access this feature.", ""),
    "duplicate": (403, DUPLICATE, ""),
    "reply_rule": (403, "You can only reply to or quote posts where you are mentioned or are the author.", ""),
}


class XSandbox(MicroblogSandbox):
    address_key = "TWITTER_BASE_URL"
    host = HOST
    writes = "^POST /2/tweets"
    own_faults = (*_FAULTS, "errors_only")
    world: XWorld

    def __init__(self, stage: Stage, integration: Integration[XSettings]) -> None:
        super().__init__(integration, XWorld(stage.clock, stage.random))
        self._api_key, self._api_secret = self.world.secret(), self.world.secret()
        self._nonces: set[str] = set()

    def enrol(self, profile: Profile, settings: XSettings) -> Enrolment:
        user, overrides = self.open_account(profile, settings)
        secrets = (self._api_key, self._api_secret, user.token or "", user.token_secret)
        return Enrolment(dict(zip(KEYS, secrets, strict=True)), {"base_url": API, **overrides})

    def show(self, post: Post) -> Json:
        return show_post(post, ("author_id", "referenced_tweets", "created_at"))

    def error(self, status: int, message: str) -> HttpError:
        return problem(status, message, "invalid-request")

    def admit(self, request: Request, body: bytes) -> Respond:
        user = request.state.user = self._caller(request)
        name, endpoint = endpoint_for(request, user)
        if not self.world.spend(user, name, endpoint.limit, 15 * MINUTE):
            raise problem(429, "Too Many Requests", reset=user.windows[name].reset)
        call = Call(self.world, user, dict(request.query_params), body, request)
        headers = {"x-rate-limit-limit": str(endpoint.limit), **pace(user.windows[name])}
        return lambda: JSONResponse(endpoint.handler(call), endpoint.status, headers)

    def fail(self, fault: Fault, request: Request, respond: Respond) -> Response:
        user, reset = request.state.user, self.world.clock.now() + fault.seconds
        if fault.kind == "errors_only":
            return JSONResponse({"errors": [{"title": "Internal Error"}]})
        if fault.kind == "rate_limit":
            user.windows[endpoint_for(request, user)[0]] = Window(reset)
            raise problem(429, "Too Many Requests", reset=reset)
        user.suspended |= fault.kind == "suspend"
        raise problem(*_FAULTS.get(fault.kind, (fault.status, "Policy 17 applies", "policy-17")))

    def _caller(self, request: Request) -> User:
        world, oauth = self.world, oauth_parameters(request.headers.get("authorization", ""))
        user, unauthorized = world.tokens.get(oauth.get("oauth_token", "")), problem(401, "Unauthorized")
        if not user or oauth.get("oauth_consumer_key") != self._api_key:
            raise unauthorized
        if not is_signed(request.method, str(request.url), oauth, self._api_secret, user.token_secret):
            raise world.refuse(user, "sent a wrong signature", unauthorized)
        stamp = oauth.get("oauth_timestamp", "")
        if not stamp.isdecimal() or abs(float(stamp) - world.clock.now()) > _CLOCK_TOLERANCE:
            raise world.refuse(user, "sent a stale timestamp", unauthorized)
        if (nonce := f"{stamp} {oauth.get('oauth_nonce')}") in self._nonces:
            raise world.refuse(user, "used a nonce twice", unauthorized)
        self._nonces.add(nonce)
        if user.suspended:
            raise problem(*_FAULTS["suspend"])
        return user
