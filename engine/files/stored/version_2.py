"""Projects of version 2, in which the rows were a tab and a mixture had other sections."""

from typing import Any

import msgspec

from . import schema


def migrated(content: dict[str, Any]) -> dict[str, Any]:
    msgspec.convert(content, schema.Project)  # Version 3 only adds keys, so damage shows here.
    for page in content["pages"]:
        if page.get("view", {}).get("tab") == "Rows":
            page["view"] |= {"tab": None, "shown": "Rows"}
        is_mixture = page["settings"].get("model") == "mixture"
        renamed = {"BIC": "Number of clusters"} | ({"Scores": "Clusters"} if is_mixture else {})
        if title := renamed.get(page.get("view", {}).get("tab", "")):
            page["view"]["tab"] = title
    return content | {"version": 3}
