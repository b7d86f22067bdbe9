"""`doctor`."""

import typer

from greenroom.cli.common import HERE, HomeOption, JsonOption, home_at, print_json
from greenroom.core.errors import GreenroomError

app = typer.Typer()
_COLOURS = {"ok": "green", "note": "yellow", "fail": "bold red"}


@app.command()
def doctor(as_json: JsonOption = False, home: HomeOption = HERE) -> None:
    """Check the settings, models, accounts and database, and say how to mend what fails. It changes nothing."""
    import asyncio

    from greenroom.app.doctor.examination import examine
    from greenroom.cli.display import console, plain

    findings = asyncio.run(examine(home_at(home)))
    if as_json:
        print_json([finding.model_dump() for finding in findings])
    else:
        for finding in findings:
            status = plain(f"{finding.status:<5}", _COLOURS[finding.status])
            console.print(status, plain(f"{finding.about}:", "bold"), plain(finding.message), soft_wrap=True)
            if finding.fix:
                console.print(plain(f"      → {finding.fix}"), soft_wrap=True)
    if failures := sum(finding.status == "fail" for finding in findings):
        raise GreenroomError(f"{failures} of {len(findings)} checks failed.")
