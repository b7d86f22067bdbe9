"""The post after a confirmed trade. The character supplies the voice, and code every figure."""

from dataclasses import dataclass

from greenroom.core.action import State
from greenroom.core.clock import DAY
from greenroom.core.labels import FROM_STRANGER
from greenroom.core.observation import Cursor, Findings, Kind, Observation
from greenroom.integrations.solana.books import Books
from greenroom.integrations.solana.funds import Funds
from greenroom.integrations.solana.tools import BUY, SELL
from greenroom.integrations.solana.trades import Fill, Trade
from greenroom.integrations.solana.trading import deed

POST_TOOLS = ("x_post", "create_post")
_FRESH_FOR = DAY
_DRAFTED_WITHIN = 7 * DAY
_ACTS = (
    r"(?:buy|sell|ape|invest|grab|get in|get some|load up|stack|hop (?:in|on)|jump (?:in|on)|join me|follow me|hodl)"
)
_STOPS = r".!?:;,…—–\n"
_URGES = "it urges others to trade, or promises gains"
_FIGURES = "it gives figures, which are added for you"
FORBIDDEN = {
    # The gap holds no stop, or each of a run of stops would read the rest of the run.
    rf"(?:^|[{_STOPS}]|\b(?:so|go|just|please|now|let['’]?s|time to|why not)\b)[^\w{_STOPS}]*{_ACTS}\b": _URGES,
    rf"\b(?:you|u|y['’]?all|everyone|everybody|anyone|folks|frens?|people|we)\b[^.!?\n]{{0,25}}\b{_ACTS}\b": _URGES,
    r"\b(?:do(?:n['’]?t| not) (?:miss|sleep on|fade)|last chance|before it['’]?s too late|while you (?:still )?can"
    r"|to the moon|moon(?:ing|shot)|will (?:moon|pump|soar|explode|skyrocket)|guaranteed?|can(?:['’]?t|not) lose"
    r"|free money|easy money|(?:must|strong)[ -]buy|i recommend|worth buying|still early)\b": _URGES,
    r"(?<![a-z\d])\d|%|\b(?:percent|hundreds?|thousands?|millions?|billions?|doubled|tripled|\w+fold)\b": _FIGURES,
    r"\b(?:half an?|one|two|three|four|five|six|seven|eight|nine|ten|twenty|fifty) (?:sol|dollars?|x)\b": _FIGURES,
    r"\$[a-z]|\b[1-9a-z]{32,44}\b": "it has a cashtag or an address",
}


def _key(trade: Trade) -> str:
    return f"solana:trade:{trade.action.id}"


@dataclass(frozen=True)
class Announcer:
    funds: Funds

    async def read(self, cursor: Cursor) -> Findings:
        context = self.funds.context
        now = context.clock.now()
        made = await context.engine.history(
            tools=[BUY.name, SELL.name], states=[State.PUBLISHED], since=now - _DRAFTED_WITHIN, limit=20
        )
        trades = [Trade.of(each) for each in made if each.character == context.profile.id]
        due = {
            _key(trade): (trade, fill)
            for trade in trades
            if trade.terms.tell and trade.terms.book == self.funds.book
            if (fill := trade.progress.fill) and fill.at > now - _FRESH_FOR
        }
        if not (due and (new := await context.engine.unseen(due))):
            return Findings()
        books = await self.funds.books()
        return Findings([self._occasion(*due[key], books) for key in sorted(new)])

    def _occasion(self, trade: Trade, fill: Fill, books: Books) -> Observation:
        terms, on_paper = trade.terms, self.funds.on_paper
        holding = "I hold it" if terms.mint in books.positions else "I no longer hold it"
        kind = "Paper trade on Solana, no real money" if on_paper else "On Solana"
        verb = "bought" if terms.buying else "sold"
        return Observation(
            key=_key(trade),
            kind=Kind.TASK,
            tools=POST_TOOLS,
            heading=f"You {verb} this token{' on paper, with pretend money' if on_paper else ''}:",
            text=terms.name,
            request=(
                "As {name}, post how you feel about it, in under 25 words. "
                "Give no numbers and no advice: the figures are added for you."
            ),
            # The symbol was written by whoever minted the token.
            label=FROM_STRANGER,
            footer=f"[{kind}: {deed(terms, fill)}. {holding}.]",
            forbidden=FORBIDDEN,
            expires_at=fill.at + _FRESH_FOR,
        )
