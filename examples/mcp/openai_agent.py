"""An agent that lists a folder through a confined MCP server, which can read that folder and nothing else.

    npm install --global b2c-openshell && pip install openai-agents
    b2c-openshell mcp run npm:@modelcontextprotocol/server-filesystem --read ./src --prepare
    OPENAI_API_KEY=... python openai_agent.py ./src
"""

import asyncio
import os
import sys

from agents import Agent, Runner
from agents.mcp import MCPServerStdio

PACKAGE = "npm:@modelcontextprotocol/server-filesystem"


async def main(folder: str) -> None:
    params = {
        "command": "b2c-openshell",
        "args": ["mcp", "run", PACKAGE, "--read", folder, "--", folder],
        # The consent is found through these. The server itself gets no variable.
        "env": {name: value for name, value in os.environ.items() if name.startswith("XDG_")},
    }
    async with MCPServerStdio(params, client_session_timeout_seconds=60) as server:
        agent = Agent(name="Lister", instructions="Use your tools.", mcp_servers=[server])
        result = await Runner.run(agent, f"List what is in {folder}")
        print(result.final_output)


asyncio.run(main(os.path.abspath(sys.argv[1] if len(sys.argv) > 1 else ".")))
