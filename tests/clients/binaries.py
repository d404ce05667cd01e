"""The real `intent` and `intentd`."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

PROJECT = Path(__file__).parents[2]
BINARIES = Path(os.environ["BINARIES"])

# A query and a label that would show themselves if a page took them for markup.
MARKUP = "<script>document.title='ran'</script><b>"

# No client may be sent anywhere but to the server.
os.environ["no_proxy"] = os.environ["NO_PROXY"] = "*"


def run(*command, **options):
    """The output of a command that must succeed."""
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=150, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def intent(*arguments, **options):
    return run(BINARIES / "intent", *arguments, **options)


@contextmanager
def serve(*flags, **variables):
    """Gives the address of a server on a free loopback port."""
    command = [BINARIES / "intentd", "--listen=127.0.0.1:0", "--log-level=error", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=variables) as process:
        try:
            yield process.stdout.readline().strip().split("://")[1]
        finally:
            process.kill()


def post(address, path, **fields):
    with urlopen(f"http://{address}{path}", json.dumps(fields).encode()) as reply:
        return json.load(reply)


def grpcurl(address, method, *messages, flags=("-plaintext",)):
    """Each response, with the method found by reflection."""
    sent = "\n".join(map(json.dumps, messages))
    printed = run("grpcurl", *flags, "-emit-defaults", "-d", "@", address, method, input=sent)
    return json.loads("[" + printed.replace("\n}\n{", "\n},{") + "]")
