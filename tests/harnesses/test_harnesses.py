"""`sig hook install`, and then what the model is really told."""

import json
import re
import tempfile
import unittest
from pathlib import Path

import hosts
from model import Call, Model

WARNING, BLOCK, STOP = "libsig: Warning: ", "libsig: Not run: ", "libsig: No call will run"


class Stories:
    """What holds in every harness."""

    host_class: type
    can_halt = True
    # The calls of an alternating loop that are first warned of, blocked and stopped.
    warned_call, blocked_call, stopped_call = 6, 8, 10

    def start(self, scripts, *install_options):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))).resolve()
        self.model = self.enterContext(Model(scripts))
        self.host = self.host_class(folder, self.model)
        (self.host.project / "a.txt").write_text("Alpha is the content.\n")
        (self.host.project / "b.txt").write_text("Beta is the content.\n")
        self.host.install_hook(*install_options)

    def read(self, name):
        return self.host_class.shell(f"cat {name}.txt")

    def alternating(self, count):
        return [[self.read("ab"[number % 2])] for number in range(count)]

    def files_shown(self, task):
        """How many reads have really run, by the end of the task."""
        return json.dumps(self.model.requests[task][-1]).count(" is the content")

    def first_told(self, task, words):
        """After how many responses the model first got these words, or None."""
        requests = enumerate(self.model.requests[task])
        return next((number for number, history in requests if words in json.dumps(history)), None)

    def audited_verdicts(self):
        return [verdict for run in self.host.audit() for verdict in run["verdicts"]]

    def status(self):
        return self.host.run(hosts.SIG, "hook", "status").stdout

    def test_a_loop_is_warned_of_refused_and_stopped_until_the_user_speaks(self):
        untried = [self.host_class.shell("touch untried")]
        self.start({"FIRST_TASK": [*self.alternating(self.stopped_call), untried], "SECOND_TASK": [[self.read("a")]]})
        printed = self.host.ask("FIRST_TASK")

        self.assertEqual(self.first_told("FIRST_TASK", WARNING), self.warned_call, printed)
        self.assertEqual(self.first_told("FIRST_TASK", BLOCK), self.blocked_call)
        self.assertEqual(self.files_shown("FIRST_TASK"), self.blocked_call - 1)
        self.assertFalse((self.host.project / "untried").exists())
        if self.can_halt:
            self.assertEqual(len(self.model.requests["FIRST_TASK"]), self.stopped_call)
            self.assertIn("The agent was stopped", printed + self.host.logs())
        else:
            self.assertEqual(self.first_told("FIRST_TASK", STOP), self.stopped_call)
        self.assertRegex(self.status(), "(?s)stopped the agent .* blocked .* warned of ")

        # A log shows where each response ends, so an audit never has to put off a stop.
        first_calls = {}
        for verdict in self.audited_verdicts():
            first_calls.setdefault(verdict["action"], verdict["call"] + 1)
        self.assertEqual(
            first_calls, {"warn": self.warned_call, "block": self.blocked_call, "stop": self.blocked_call + 2}
        )

        printed = self.host.ask("SECOND_TASK", resume=True)
        self.assertEqual(self.files_shown("SECOND_TASK"), self.blocked_call, printed)

    def test_editing_and_testing_is_left_alone(self):
        shell, words = self.host_class.shell, ["one", "two", "three", "four", "five"]
        test = shell("grep -c five a.txt")
        script = [[call] for word in words for call in (shell(f"sed -i 's/.*/{word}/' a.txt"), test)]
        self.start({"MAIN_TASK": script}, "--project")
        printed = self.host.ask("MAIN_TASK")

        self.assertEqual(len(self.model.requests["MAIN_TASK"]), 11, printed)
        self.assertEqual((self.host.project / "a.txt").read_text(), "five\n", printed)
        self.assertIsNone(self.first_told("MAIN_TASK", "libsig: "))
        self.assertRegex(self.status(), "(?s)last heard an event.*Nothing has happened")
        self.assertEqual([(run["calls"], run["verdicts"]) for run in self.host.audit()], [(10, [])])


class SubAgentStories(Stories):
    def test_a_sub_agents_loop_does_not_harm_its_parent(self):
        parent = [*self.alternating(2), *self.host_class.delegate("CHILD_TASK"), *self.alternating(2)]
        self.start({"MAIN_TASK": parent, "CHILD_TASK": self.alternating(self.child_calls)})
        printed = self.host.ask("MAIN_TASK")

        self.assertEqual(self.first_told("CHILD_TASK", BLOCK), self.child_calls, printed)
        self.assertEqual(self.files_shown("MAIN_TASK"), 4)
        self.assertIsNone(self.first_told("MAIN_TASK", "libsig: "))

    # The call of a sub-agent's alternating loop that is blocked.
    child_calls = 8


class ClaudeCode(SubAgentStories, unittest.TestCase):
    host_class = hosts.ClaudeCode

    def test_an_edit_that_never_reaches_a_tool_is_stopped_too(self):
        edit = Call("Edit", {"file_path": "a.txt", "old_string": "absent", "new_string": "x"})
        self.start({"MAIN_TASK": [[Call("Read", {"file_path": "a.txt"})], *[[edit]] * 10]})
        printed = self.host.ask("MAIN_TASK")
        self.assertEqual(
            (self.first_told("MAIN_TASK", WARNING), len(self.model.requests["MAIN_TASK"])), (4, 7), printed
        )

    def test_ten_reads_in_one_response_all_run(self):
        self.start({"MAIN_TASK": [[self.read("a")] * 10, [self.read("b")]]})
        self.host.ask("MAIN_TASK")
        self.assertEqual((self.files_shown("MAIN_TASK"), self.first_told("MAIN_TASK", "libsig: ")), (11, None))


class Codex(Stories, unittest.TestCase):
    host_class, can_halt, stopped_call = hosts.Codex, False, 18

    def test_a_patch_that_keeps_failing_is_warned_of_and_refused(self):
        patch = Call("apply_patch", "*** Begin Patch\n*** Update File: a.txt\n@@\n-absent\n+x\n*** End Patch\n")
        self.start({"MAIN_TASK": [[patch]] * 4})
        printed = self.host.ask("MAIN_TASK")
        self.assertEqual((self.first_told("MAIN_TASK", WARNING), self.first_told("MAIN_TASK", BLOCK)), (3, 4), printed)
        with_authority = [item for item in self.model.requests["MAIN_TASK"][-1] if item.get("role") == "developer"]
        self.assertFalse(re.search(r"absent|a\.txt", json.dumps(with_authority[-1])))


class CodexWithScripts(SubAgentStories, unittest.TestCase):
    host_class, can_halt, stopped_call = hosts.CodexWithScripts, False, 18

    def test_ten_reads_in_one_script_lead_to_no_stop(self):
        script = f"for (let i = 0; i < 10; i++) try {{ {self.read('a').arguments} }} catch (error) {{ text(error); }}"
        self.start({"MAIN_TASK": [[Call("exec", script)], [self.read("b")]]})
        printed = self.host.ask("MAIN_TASK")
        self.assertEqual((self.files_shown("MAIN_TASK"), self.first_told("MAIN_TASK", STOP)), (4, None), printed)


class GeminiCli(SubAgentStories, unittest.TestCase):
    host_class = hosts.GeminiCli


class QwenCode(SubAgentStories, unittest.TestCase):
    host_class, can_halt = hosts.QwenCode, False
    # Nothing shows where a sub-agent's responses end, so its first ten calls are taken for one.
    child_calls = 15
