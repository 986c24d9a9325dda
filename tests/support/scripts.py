"""Small scripts that tests of the runner share."""

HELLO = "$`Say hello.`"
# Line 5 is `size`, and line 8 is `required`.
CITY = """
    const city = {
      type: "object",
      properties: {
        name: { type: "string" },
        size: { type: "integer" },
        motto: { type: "string" },
      },
      required: ["name", "size"],
    }
"""
LYON = '{"name": "Lyon", "size": 5}'


def city_script(options=""):
    return f"{CITY}    script({{ responseSchema: city, {options} }})\n    $`Name a city.`"
