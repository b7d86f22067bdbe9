"""`python -m benchmarks [NAME...]` runs them all, or those named, each in a process of its own."""

import pkgutil
import subprocess
import sys

import benchmarks

available = [module.name for module in pkgutil.iter_modules(benchmarks.__path__) if not module.name.startswith("_")]
if unknown := set(sys.argv[1:]) - set(available):
    sys.exit(f"Unknown: {', '.join(unknown)}. The benchmarks are {', '.join(available)}.")
failed = []
for name in sys.argv[1:] or available:
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
