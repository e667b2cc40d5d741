"""scripts/setup.sh, with shell functions and a fake apt-get standing in for the system."""

import subprocess
from pathlib import Path

import pytest

SETUP = Path(__file__).resolve().parents[2] / "scripts" / "setup.sh"


@pytest.fixture
def set_up(tmp_path):
    log = tmp_path / "log"
    log.touch()
    (tmp_path / "apt-get").write_text(f'#!/bin/sh\necho "apt-get $*" >>"{log}"\n')
    (tmp_path / "apt-get").chmod(0o755)

    def run(missing, debian=True, user=0, sudo=True):
        script = f"""
            source "{SETUP}"
            PATH="{tmp_path}:$PATH"
            is_debian_12() {{ {str(debian).lower()}; }}
            is_installed() {{ [[ " {missing} " != *" $1 "* ]]; }}
            has() {{ {str(sudo).lower()}; }}
            id() {{ echo {user}; }}
            sudo() {{ printf 'sudo ' >>"{log}"; "$@"; }}
            need_system_packages build
        """
        done = subprocess.run(["bash", "-c", script], capture_output=True, text=True)
        return done.returncode, done.stderr, log.read_text().splitlines()

    return run


def test_a_ready_machine_needs_no_privileges(set_up):
    assert set_up(missing="libgtest-dev", user=1000, sudo=False) == (0, "", [])


@pytest.mark.parametrize(("user", "sudo"), [(0, ""), (1000, "sudo ")])
def test_debian_installs_only_what_is_missing_and_says_so(set_up, user, sudo):
    status, message, commands = set_up(missing="cmake libzip-dev libgtest-dev", user=user)
    assert status == 0
    assert message.endswith(": cmake libzip-dev\n")
    assert commands == [
        f"{sudo}apt-get -qq update",
        f"{sudo}apt-get -qq install --yes --no-install-recommends cmake libzip-dev",
    ]


def test_a_user_without_sudo_is_told_what_to_run(set_up):
    status, message, commands = set_up(missing="cmake", user=1000, sudo=False)
    assert (status, commands) == (1, [])
    assert "apt-get install cmake" in message


def test_another_system_gets_a_list(set_up):
    status, message, commands = set_up(missing="cmake libzip-dev", debian=False)
    assert (status, commands) == (0, [])
    assert message.endswith(": cmake libzip-dev\n")
