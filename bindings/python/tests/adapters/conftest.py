import gc
import os
import sys

# This is done before any framework is imported, so that none of them finds a key, traces or looks for updates.
kept = {name: os.environ[name] for name in ["PATH", "TMPDIR"] if name in os.environ}
os.environ.clear()
os.environ.update(
    kept,
    DO_NOT_TRACK="1",
    LANGSMITH_TRACING="false",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    OTEL_SDK_DISABLED="true",
    PYDANTIC_AI_NO_BANNER="1",
    PYDANTIC_AI_NO_VERSION_CHECK="1",
)


def keep_to_loopback(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        assert host in ("127.0.0.1", b"127.0.0.1"), f"a test tried to reach {host}"


sys.addaudithook(keep_to_loopback)


def pytest_collection_finish():
    # The frameworks make so many objects on import that each collection would take a second.
    gc.freeze()
