"""Writes the public headers' functions as JSON, so that the module cannot disagree with them.

Arguments: the file to write, and the headers.
"""

import json
import re
import sys
from pathlib import Path

NUMBERS = {
    "double": "c_double",
    "gint64": "c_int64",
    "gsize": "c_size_t",
    "guint": "c_uint",
    "guint64": "c_uint64",
    "GgFormat": "c_uint32",
}


def classify(declaration: str) -> str:
    """Names the kind of a parameter or result, from its type and its name."""
    c_type = re.sub(r"\w+$", "", declaration.strip()).strip()
    special = {"void": "void", "const char *": "text", "char *": "own text", "GError **": "error"}
    if c_type in special:
        return special[c_type]
    if re.search(r"\*|pointer$|Func$|Notify$|Callback$", c_type):
        return "c_void_p"
    return NUMBERS.get(c_type, "c_int")


def main() -> None:
    prototypes = {}
    for header in sys.argv[2:]:
        found = re.findall(r"^GG_API ([^;(]*?(\w+)) \(([^;]*)\);", Path(header).read_text(), re.M)
        for result, name, parameters in found:
            kinds = [classify(each) for each in parameters.split(",") if each != "void"]
            prototypes[name] = [classify(result), *kinds]
    Path(sys.argv[1]).write_text(json.dumps(prototypes))


if __name__ == "__main__":
    main()
