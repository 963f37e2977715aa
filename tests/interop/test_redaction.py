"""Secrets, as the released grok logs them through each of its tools."""

import re

from tests.interop.world import OK, edit, read, shell, write
from tests.rig.model import call, say

KEY_LINES = ["MIIEvQ" + "a1B2c3D4" * 7, "z9Y8x7W6" * 8, "Tail9=="]
KEY = "\n".join(["-----BEGIN PRIVATE KEY-----", *KEY_LINES, "-----END PRIVATE KEY-----\n"])
TOKEN = "xai-" + "Q7r8S9t0" * 10
SETTINGS = f"XAI_API_KEY={TOKEN}\nDB_PASSWORD=tiger\nURL=postgres://shop:0penSesame@db/shop\n"


def test_no_tool_carries_a_secret_into_a_redacted_export(world):
    world.commit_project({".env": SETTINGS})
    calls = [
        shell("cat .env; grep --color=always PASSWORD .env; pwd; env"),
        shell(f"echo {'long ' * 12} {TOKEN}"),
        read(".env"),
        call("grep", pattern="=", path=".env"),
        edit(".env", "tiger", "zebra"),
        write("key.pem", KEY),
        read("key.pem"),
    ]
    with world.new_session() as (agent, session):
        agent.prompt(session, "Look", *[[each] for each in calls], [say("It is **0penSesame**.")])
        agent.prompt(session, f"Use {TOKEN}", OK)
    secrets = ["Q7r8S9t0", "tiger", "zebra", "0penSesame", *KEY_LINES, str(world.home)]

    def secrets_in(*options):
        text = re.sub(r"</?(span|ins|del)[^>]*>", "", world.cli("export", session, *options).out)
        return [secret for secret in secrets if secret in text]

    for file_format in ("md", "html"):
        assert secrets_in("--format", file_format) == secrets
        assert secrets_in("--format", file_format, "--redact") == []
