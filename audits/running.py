"""Run one audit file, and the scripts that confirm its faults."""

import importlib
import re
import subprocess
import sys
from importlib.metadata import version

from .findings import SOFTWARE, Fault
from .record import Record, Seen

ENDS = ("passed", "inconclusive", "unsupported", "failed")


def run(name: str) -> Record:
    software = SOFTWARE[name]
    calls, failures = {}, []
    for report in importlib.import_module(f"audits.audit_{name}").reports():
        print(f"{software.title} as {report}\n", flush=True)
        calls[report.op] = {end: getattr(report, end) for end in ENDS}
        failures += map(Seen.of, report.failures)
    versions = {package: version(package).partition("+")[0] for package in software.packages}
    return Record(versions, calls, failures, {fault.name: confirm(fault) for fault in software.faults})


def confirm(fault: Fault) -> dict[str, str]:
    output = subprocess.check_output([sys.executable, fault.script], text=True)
    return dict(re.findall(r"^(expected|got): (.*)", output, re.MULTILINE))
