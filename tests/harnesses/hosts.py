"""Runs each harness that `run` installed, in a throwaway home, against a scripted model."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from model import Call

PACKAGES = Path(os.environ["HARNESS_PACKAGES"])
SIG = os.environ["SIG"]
NODE = shutil.which("node")
INVENTED_KEY = "invented-key"
TIMEOUT_SECONDS = 600


class Host:
    def __init__(self, folder, model):
        self.home, self.project, self.model = folder / "home", folder / "project", model
        self.project.mkdir(parents=True)
        self.settings_folder.mkdir(parents=True)
        (folder / "tmp").mkdir()
        self.environment = {
            "HOME": str(self.home),
            "TMPDIR": str(folder / "tmp"),
            "PATH": "/usr/bin:/bin",
            "DO_NOT_TRACK": "1",
        }
        self.configure()

    @property
    def settings_folder(self):
        return self.home / self.folder_name

    def run(self, *command, check=True):
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def install_hook(self, *options):
        return self.run(SIG, "hook", "install", self.name, *options).stdout

    def ask(self, prompt, resume=False):
        """Sends a user's message, and returns all that the harness printed."""
        done = self.run(*self.command(prompt, resume), check=False)
        return done.stdout + done.stderr

    def logs(self):
        return "".join(log.read_text() for log in (self.settings_folder / self.log_folder).rglob("*.jsonl"))

    def audit(self):
        done = self.run(SIG, "audit", "--json", self.settings_folder / self.log_folder, check=False)
        assert done.returncode < 2, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]


class ClaudeCode(Host):
    name, folder_name, log_folder = "claude-code", ".claude", "projects"

    def configure(self):
        self.environment |= {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": INVENTED_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }
        permissions = {"allow": ["Bash", "Read", "Edit", "Write", "Agent"], "defaultMode": "default"}
        (self.settings_folder / "settings.json").write_text(json.dumps({"permissions": permissions}))

    def command(self, prompt, resume):
        claude = NODE, PACKAGES / "@anthropic-ai/claude-code/cli-wrapper.cjs"
        return *claude, *["--continue"] * resume, "--output-format", "stream-json", "--verbose", "-p", prompt

    @staticmethod
    def shell(command):
        return Call("Bash", {"command": command})

    @staticmethod
    def delegate(task):
        arguments = {"description": "Help", "prompt": task, "subagent_type": "general-purpose"}
        return [[Call("Agent", {**arguments, "run_in_background": False})]]


class Codex(Host):
    name, folder_name, log_folder = "codex", ".codex", "sessions"
    codex = NODE, PACKAGES / "@openai/codex/bin/codex.js"
    model_name = "gpt-5.5"

    def configure(self):
        self.environment["SCRIPTED_KEY"] = INVENTED_KEY
        (self.settings_folder / "config.toml").write_text(f"""
            model = "{self.model_name}"
            model_provider = "scripted"
            chatgpt_base_url = "{self.model.url}"
            check_for_update_on_startup = false
            web_search = "disabled"
            sandbox_mode = "workspace-write"
            # Its sandbox would make a /tmp/.git, and may leave it there.
            sandbox_workspace_write = {{ exclude_slash_tmp = true, exclude_tmpdir_env_var = true }}
            allow_login_shell = false
            analytics.enabled = false
            feedback.enabled = false
            features = {{ apps = false, plugins = false, shell_snapshot = false }}
            projects."{self.project}".trust_level = "trusted"
            [model_providers.scripted]
            name = "scripted"
            base_url = "{self.model.url}/v1"
            env_key = "SCRIPTED_KEY"
            wire_api = "responses"
        """)

    def install_hook(self, *options):
        said = super().install_hook(*options)
        self.approve_hooks()
        return said

    def approve_hooks(self):
        """Does in this throwaway home what a user does in `/hooks`."""
        approvals = [
            '\n[hooks.state."{key}"]\ntrusted_hash = "{currentHash}"\n'.format(**it) for it in self.list_hooks()
        ]
        with open(self.settings_folder / "config.toml", "a") as config:
            config.writelines(approvals)

    def list_hooks(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        with subprocess.Popen([*self.codex, "app-server"], cwd=self.project, env=self.environment, **pipes) as server:

            def ask(method, **params):
                print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
                return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == method)["result"]

            ask("initialize", clientInfo={"name": "libsig-tests", "version": "0"})
            return ask("hooks/list", cwds=[str(self.project)])["data"][0]["hooks"]

    def command(self, prompt, resume):
        return *self.codex, "exec", *["resume", "--last"] * resume, "--skip-git-repo-check", "--json", prompt

    @staticmethod
    def shell(command):
        return Call("exec_command", {"cmd": command})


class CodexWithScripts(Codex):
    """Most of Codex's models run their commands from inside a JavaScript program."""

    model_name = "gpt-6.3-astra"

    @staticmethod
    def shell(command):
        return Call("exec", f"text(await tools.exec_command({json.dumps({'cmd': command})}));")

    @staticmethod
    def delegate(task):
        return [
            [Call("spawn_agent", {"task_name": "help", "message": task}, "collaboration")],
            [Call("wait_agent", {"timeout_ms": 300_000}, "collaboration")],
        ]


class GeminiCli(Host):
    name, folder_name, log_folder = "gemini-cli", ".gemini", "tmp"

    def configure(self):
        self.environment |= {
            "GEMINI_API_KEY": INVENTED_KEY,
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            # Its own check would end an alternating loop at the tenth call, just before the guard's stop.
            "model": {"disableLoopDetection": True},
            "tools": {"useRipgrep": False, "allowed": ["run_shell_command", "invoke_agent"]},
        }
        (self.settings_folder / "settings.json").write_text(json.dumps(settings))

    def command(self, prompt, resume):
        gemini = NODE, PACKAGES / "@google/gemini-cli/bundle/gemini.js"
        return *gemini, *["--resume", "latest"] * resume, "-m", "gemini-2.5-flash", "-o", "stream-json", "-p", prompt

    @staticmethod
    def shell(command):
        return Call("run_shell_command", {"command": command})

    @staticmethod
    def delegate(task):
        return [[Call("invoke_agent", {"agent_name": "generalist", "prompt": task})]]


class QwenCode(Host):
    name, folder_name, log_folder = "qwen-code", ".qwen", "projects"

    def configure(self):
        self.environment |= {
            "OPENAI_API_KEY": INVENTED_KEY,
            "OPENAI_BASE_URL": f"{self.model.url}/v1",
            "OPENAI_MODEL": "scripted",
            "QWEN_CODE_NO_RELAUNCH": "true",
        }
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
            "permissions": {"allow": ["run_shell_command", "edit", "write_file", "agent"]},
        }
        (self.settings_folder / "settings.json").write_text(json.dumps(settings))

    def command(self, prompt, resume):
        qwen = NODE, PACKAGES / "@qwen-code/qwen-code/cli.js"
        return *qwen, *["--continue"] * resume, "-o", "stream-json", "-p", prompt

    @staticmethod
    def shell(command):
        return Call("run_shell_command", {"command": command, "is_background": False})

    @staticmethod
    def delegate(task):
        return [[Call("agent", {"description": "Help", "prompt": task, "subagent_type": "general-purpose"})]]
