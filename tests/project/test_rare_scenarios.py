"""Even a rare way to send a schema is checked, or else named as unchecked once."""

import pytest

from promptls.languages.words import WordIndex
from support.rare_scenarios import RARE_SCENARIOS
from support.scenarios import cases_of, check_folder, outline, write


@pytest.mark.parametrize(("scenario", "language"), cases_of(RARE_SCENARIOS))
def test_with_and_without_the_index_of_words(scenario, language, tmp_path, monkeypatch):
    write(tmp_path, scenario.files(language))
    expected = scenario.expected(language)
    assert outline(check_folder(tmp_path)) == expected
    monkeypatch.setattr(WordIndex, "shortcuts_are_off", True)
    assert outline(check_folder(tmp_path)) == expected
