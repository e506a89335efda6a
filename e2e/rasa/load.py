"""Prints, as JSON, what Rasa's own loader reads from a project's folder or from one file."""

import argparse
import json
import os
from operator import itemgetter
from pathlib import Path
from typing import Any

from rasa.shared.importers.importer import TrainingDataImporter
from rasa.shared.nlu.training_data.loading import load_data


def load(path: Path) -> dict[str, Any]:
    if path.is_dir():
        os.chdir(path)
        if Path("config.yml").exists():
            data = TrainingDataImporter.load_nlu_importer_from_config("config.yml", None, ["data"]).get_nlu_data()
        else:
            data = load_data("data")
    else:
        data = load_data(str(path))
    # Rasa's synonym mapper also learns from the values of annotations, which the JSON loader leaves where they are.
    annotated = {
        text: entity["value"]
        for message in data.entity_examples
        for entity in message.get("entities")
        if (text := message.get("text")[entity["start"] : entity["end"]]) != entity["value"]
    }
    return {
        "examples": [
            {
                "text": message.get("text"),
                "intent": message.get_full_intent(),
                "entities": sorted(message.get("entities") or [], key=itemgetter("start")),
            }
            for message in data.nlu_examples
        ],
        "synonyms": data.entity_synonyms | annotated,
        "regexes": [(regex["name"], regex["pattern"]) for regex in data.regex_features],
        "lookups": [(table["name"], entry) for table in data.lookup_tables for entry in table["elements"]],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    print(json.dumps(load(parser.parse_args().path)))


if __name__ == "__main__":
    main()
