import json

import pytest

from command_line import BUGGY, FIXED, documented_blocks

pytestmark = pytest.mark.tools

USER = """
local function findings(count)
  assert(vim.wait(120000, function() return #vim.diagnostic.get(0) == count end, 20), "no answer")
  return vim.diagnostic.get(0)
end

vim.cmd.edit("mini/a.py")
local found = findings(1)[1]
local covered = vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col)
vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
findings(0)
vim.cmd("silent write")
io.stdout:write(vim.json.encode({ found.source, found.code, covered }))
"""


def test_neovim_shows_a_finding_applies_its_fix_and_sees_it_go(project, tmp_path):
    def wide(text):
        return text.replace("    return", "    _ = '🙂é'; return").replace("\n", "\r\n")

    project.write("mini/a.py", wide(BUGGY))
    (init,) = documented_blocks("editors.md", "lua")
    homes = {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    scripts = ("-u", project.write("init.lua", init), "-l", project.write("user.lua", USER))
    run = project.shell("nvim", "--headless", *scripts, env=homes, check=True)
    assert json.loads(run.stdout) == ["symlint", "SYM101", "size // 2"]
    assert project.read("mini/a.py") == wide(FIXED)
