"""A driver that behaves as the id of each request says. It echoes y as its coefficients."""

import json
import os
import signal
import subprocess
import sys
import time

SLEEPER = [sys.executable, "-S", "-c", "import time; time.sleep(60)"]


def send(message, before=""):
    print(before + json.dumps(message, sort_keys=True), flush=True)


def flood(stream, text):
    while True:
        stream.write(text * 10_000)


def hoard():
    held = [b"x" * 2**22 for _ in range(100)]
    time.sleep(len(held))


def misbehave(how, line, reply):
    match how:
        case "hang":
            time.sleep(60)
        case "exit":
            print("out of cheese", file=sys.stderr)
            sys.exit(3)
        case "only-first" if reply["reply_to"] != "1 ":
            sys.exit(0)
        case "signal":
            os.kill(os.getpid(), signal.SIGKILL)
        case "close":
            os.close(1)
            os.close(2)
            time.sleep(60)
        case "flood-one-line":
            flood(sys.stdout, "..........")
        case "flood-stderr":
            flood(sys.stderr, "iteration 1\n")
        case "flood-stale":
            flood(sys.stdout, '{"reply_to": "1 old", "coef": []}\n')
        case "hoard":
            hoard()
        case "hoard-in-child":
            if os.fork() == 0:
                hoard()
            time.sleep(60)
        case "chatter":
            print(line, '{"iteration": 1, "coef": [9]}', "reply_to", '"reply_to"', sep="\n", flush=True)
            sys.stdout.buffer.write(b"\xff\xfe\x00\n")
            send(reply, before="{working... ")
        case "twice":
            send(reply)
            send({**reply, "coef": [9]})
        case "cut-short":
            print(json.dumps(reply)[:-3], flush=True)
        case "deep":
            print(json.dumps(reply)[:-1] + ', "coef": ' + "[" * 100_000, flush=True)
        case "huge":
            send({**reply, "x": "x" * 2**22})
        case "children":
            pids = [subprocess.Popen(SLEEPER, start_new_session=apart).pid for apart in (False, True)]
            send({**reply, "coef": [os.getpid(), *pids]})
        case "orphan-exit":
            print(subprocess.Popen(SLEEPER).pid, file=sys.stderr, flush=True)
            os._exit(1)
        case "deaf":
            send(reply)
            time.sleep(60)
        case _:
            send({**reply, **CHANGES.get(how, {})})


CHANGES = {
    "other-id": {"reply_to": "something else"},
    "no-coef": {"coef": None},
    "text-coef": {"coef": ["one", "two"]},
    "null-coef": {"coef": [None, 1]},
    "nested-coef": {"coef": [[1, 2], [3, 4]]},
    "long-coef": {"coef": [0] * 1000},
    "bad-status": {"status": "fine"},
    "escape": {"status": "refused", "message": "\x1b[2Jgone\n\ud800"},
}

if __name__ == "__main__":
    send({"lassocert": 1, "name": "mock", "options": ["fit_intercept"], "fixed": {}}, before="loading ")
    for line in sys.stdin:
        request = json.loads(line)
        how = sys.argv[1] if sys.argv[1:] else request["id"].partition(" ")[2]
        misbehave(how, line, {"reply_to": request["id"], "coef": request["y"]})
