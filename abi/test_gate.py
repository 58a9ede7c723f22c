"""Changes a copy of the real header, and checks what the gate says of each change."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEADER = HERE.parent / "include/sig.h"


class Gate(unittest.TestCase):
    scratch: Path

    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.scratch = Path(scratch.name)
        cls.gate("record", HEADER).check_returncode()

    @classmethod
    def gate(cls, action, header):
        command = [sys.executable, "-B", HERE / "gate.py", action, header, cls.scratch / "baseline.txt"]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def check(self, pattern, replacement):
        changed, count = re.subn(pattern, replacement, HEADER.read_text(), count=1)
        self.assertEqual(count, 1, f"the header has nothing like {pattern}")
        (self.scratch / "sig.h").write_text(changed)
        return self.gate("check", self.scratch / "sig.h")

    def passes(self, pattern, replacement, added):
        done = self.check(pattern, replacement)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn(f", {added} added", done.stdout)

    def fails(self, pattern, replacement, because):
        done = self.check(pattern, replacement)
        self.assertEqual(done.returncode, 1, done.stdout)
        self.assertIn(because, done.stderr)

    def test_an_added_function_passes(self):
        self.passes(r"void sig_error_free.*", r"\g<0>\nbool sig_error_is_new(const sig_error *error);", added=1)

    def test_an_added_constant_passes(self):
        self.passes(r"#define LIBSIG_OK 0", r"\g<0>\n#define LIBSIG_ERROR_NEW 99", added=1)

    def test_an_added_struct_passes(self):
        self.passes(r"} sig_str;", r"\g<0>\ntypedef struct sig_new { sig_str name; } sig_new;", added=2)

    def test_a_field_at_the_end_of_a_growing_struct_passes(self):
        self.passes(r"} sig_filter;", r"uint64_t extra;\n\g<0>", added=1)

    def test_a_renamed_parameter_passes(self):
        self.passes(r"sig_signature\(sig_str tool", "sig_signature(sig_str name", added=0)

    def test_a_new_release_passes(self):
        self.passes(r"#define LIBSIG_VERSION_MINOR \d+", "#define LIBSIG_VERSION_MINOR 99", added=0)
        self.passes(r"#define LIBSIG_ABI_VERSION \d+", "#define LIBSIG_ABI_VERSION 99", added=0)

    def test_a_lower_abi_version_fails(self):
        self.fails(r"#define LIBSIG_ABI_VERSION \d+", "#define LIBSIG_ABI_VERSION 0", "LIBSIG_ABI_VERSION changed")

    def test_a_removed_function_fails(self):
        self.fails(r"void sig_error_free.*", "", "function sig_error_free was removed")

    def test_a_changed_parameter_fails(self):
        self.fails(r"(sig_signature\(.*)uint64_t", r"\1uint32_t", "function sig_signature changed")

    def test_an_added_parameter_fails(self):
        self.fails(r"sig_signature\(", r"\g<0>int32_t flags, ", "function sig_signature changed")

    def test_a_changed_return_type_fails(self):
        self.fails(r"uint32_t sig_abi_version", "uint64_t sig_abi_version", "function sig_abi_version changed")

    def test_a_changed_callback_fails(self):
        self.fails(r"\(\*invoke\)\(void \*user, ", "(*invoke)(", "field sig_tool_vtable.invoke changed")

    def test_a_changed_constant_fails(self):
        self.fails(r"#define LIBSIG_VERDICT_STOP 3", "#define LIBSIG_VERDICT_STOP 4", "from `3` to `4`")

    def test_a_removed_constant_fails(self):
        self.fails(r"#define LIBSIG_VERDICT_STOP 3", "", "constant LIBSIG_VERDICT_STOP was removed")

    def test_a_wider_enumeration_fails(self):
        self.fails(r"typedef int32_t sig_status", "typedef int64_t sig_status", "type sig_status changed")

    def test_swapped_fields_fail(self):
        self.fails(r"(const char \*ptr;)\s+(size_t len;)", r"\2 \1", "field sig_str.len changed")

    def test_a_field_of_another_type_with_the_same_size_fails(self):
        self.fails(r"double confidence;", "uint64_t confidence;", "field sig_metadata.confidence changed")

    def test_a_removed_field_fails(self):
        self.fails(r"size_t view_cache_size;", "", "field sig_registry_options.view_cache_size was removed")

    def test_a_field_in_the_middle_fails(self):
        self.fails(r"sig_str agent_id;", r"uint64_t extra; \g<0>", "field sig_filter.agent_id changed")

    def test_a_field_in_old_padding_fails(self):
        self.fails(r"bool validate_arguments;", r"\g<0> bool extra;", "sig_registry_options.extra lies within")

    def test_a_frozen_struct_that_grows_fails(self):
        self.fails(r"} sig_call;", r"uint64_t extra;\n\g<0>", "struct sig_call changed")

    def test_a_field_in_the_padding_of_a_frozen_struct_fails(self):
        self.fails(r"} sig_call;", r"bool extra;\n\g<0>", "sig_call.extra was added to a struct without struct_size")

    def test_packing_fails(self):
        self.fails(r"typedef struct sig_call {", r"#pragma pack(1)\n\g<0>", "struct sig_call changed")


if __name__ == "__main__":
    unittest.main()
