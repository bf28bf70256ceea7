import time

from tendrel_cli import progress as shown


def test_a_log_gets_a_line_as_a_stage_begins_and_then_the_time_left(capsys, monkeypatch):
    with shown.progress() as show:
        show("literal", 0, 100)
        show("literal", 1, 100)
        time.sleep(0.01)
        monkeypatch.setattr(shown, "LINE_SECONDS", 0)
        show("literal", 50, 100)
    assert capsys.readouterr().err.splitlines() == ["literal...", "literal: 50%, about 5 s left"]
