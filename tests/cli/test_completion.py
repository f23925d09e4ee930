import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete

from pbp.cli.main import main

PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def offered(line):
    *words, last = line.split(" ")
    return [item.value for item in ShellComplete(main, {}, "pbp", "").get_completions(words, last)]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("doc", ["doctor"]),
        ("awa", ["award", "away"]),
        ("init saga --rules p", ["pbta", "percentile"]),
        ("player re", ["remove"]),
        ("player remove Ann --e", ["--erase"]),
        ("player add Ann ann@example.org --delivery d", ["digest"]),
        ("turn e", ["end", "extend"]),
        ("sheet import pip.txt --p", ["--player"]),
        ("completion ", ["bash", "zsh", "fish"]),
        ("-C /no/such/folder nonsense --x", []),
    ],
)
def test_commands_verbs_options_and_choices_are_offered(line, words):
    assert offered(line) == words


def test_a_campaign_is_offered_only_its_own_rulesets_verbs(new_game):
    assert offered(f"-C {new_game('gritwit').folder} mora") == ["morale"]
    assert offered(f"-C {new_game('bretwalda').folder} mora") == []


def test_completing_does_not_load_the_game():
    asked = {"_PBP_COMPLETE": "bash_complete", "COMP_WORDS": "pbp award --a", "COMP_CWORD": "2"}
    environment = {**os.environ, **asked, "PATH": PATH, "PYTHONPROFILEIMPORTTIME": "1"}
    ran = subprocess.run(["pbp"], env=environment, capture_output=True, text=True, check=True)
    assert ran.stdout == "plain,--as\n"
    assert "click" in ran.stderr
    assert "pydantic" not in ran.stderr


@pytest.mark.parametrize(
    ("shell", "script"),
    [
        (
            "bash",
            'eval "$(pbp completion bash)"; COMP_WORDS=(pbp player rem); COMP_CWORD=2; '
            '_pbp_completion pbp; echo "${COMPREPLY[@]}"',
        ),
        (
            "zsh",
            'compdef() { :; }; _describe() { echo "${(P)3}"; }; eval "$(pbp completion zsh)"; '
            "words=(pbp player rem); CURRENT=3; _pbp_completion; true",
        ),
        ("fish", "pbp completion fish | source; complete -C 'pbp player rem'"),
    ],
)
def test_each_shell_completes_with_its_script(shell, script, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed.")
    environment = {"PATH": PATH, "HOME": str(tmp_path)}
    ran = subprocess.run([shell, "-c", script], env=environment, capture_output=True, text=True)
    assert (ran.stdout.startswith("remove"), ran.stderr) == (True, ""), ran.stdout
