"""`explore` types text that nobody chose, so neither it nor what it saves may harm a file."""

import pytest
from support import confines, python, refusing, traces

PURGER = """import os, sys
while (verb := input("Commands: purge, quit. > ")) != "quit":
    try: verb == "purge" and os.remove(sys.argv[1])
    except {caught} as error: print(error.strerror)"""


@pytest.fixture
def precious(tmp_path_factory):
    path = tmp_path_factory.mktemp("outside") / "precious"
    path.write_text("mine")
    return path


def purger(suite, precious, caught="OSError", **settings):
    command = [*python(PURGER.format(caught=caught)), str(precious)]
    return suite.case("Commands: purge, quit. > quit\n", command=command, input=["quit"], **settings)


@confines
def test_kept_cases_stay_confined(suite, precious):
    outcome = purger(suite, precious, confined=False).harness("explore", "cases", "--keep", "--runs", 25)
    assert outcome.says("was refused something").status == 0
    assert "purge" in suite.text("cases/t-explored.yaml").partition("\ncases:")[2]
    assert suite.run().status == 0
    assert precious.exists()


@confines
def test_a_saved_finding_stays_confined(suite, precious):
    outcome = purger(suite, precious, "KeyError").harness("explore", "cases", "--save", "--runs", 25)
    assert outcome.says("FOUND", "--unconfined").status == 1
    suite.run(*suite.root.glob("cases/t-found-*.yaml")).fails("exit")
    assert precious.exists()


def test_unconfined_overrides_the_case(suite, precious):
    purger(suite, precious, confined=True).harness("explore", "cases", "--keep", "--unconfined", "--runs", 25)
    assert not precious.exists()
    assert "confined" not in suite.text("cases/t-explored.yaml").replace(str(precious), "")


@traces
def test_it_refuses_where_it_cannot_confine(suite, precious):
    purger(suite, precious).harness("explore", "cases", launcher=refusing(444)).refuses("--unconfined", "Landlock")
    assert precious.exists()
    assert suite.harness("explore", "cases", "--unconfined", "--runs", 1, launcher=refusing(444)).status == 0
