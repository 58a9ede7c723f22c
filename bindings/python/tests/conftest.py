import pytest

import libsig


@pytest.fixture(params=[True, False], ids=["rust", "pure"])
def manager(request):
    return libsig.ToolCallSignatureManager(use_rust=request.param)
