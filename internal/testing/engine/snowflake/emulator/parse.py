"""Parses Snowflake SQL with sqlglot: a JSON string in on each line, a JSON tree or error out."""

import gc
import json
import logging
import sys

from sqlglot import exp
from sqlglot.dialects.snowflake import Snowflake
from sqlglot.errors import SqlglotError
from sqlglot.tokens import TokenType


class LiteralParser(Snowflake.Parser):
    """Keeps each call under the name that was written: sqlglot would accept other dialects' synonyms."""

    FUNCTIONS = {}
    FUNCTION_PARSERS = {name: Snowflake.Parser.FUNCTION_PARSERS[name] for name in ("CAST", "TRY_CAST")}
    # sqlglot would move a lambda's argument types into its body, which is slow when lambdas nest.
    LAMBDAS = {
        **Snowflake.Parser.LAMBDAS,
        TokenType.ARROW: lambda parser, arguments: exp.Lambda(this=parser._parse_assignment(), expressions=arguments),
    }


class ExplainTokenizer(Snowflake.Tokenizer):
    """Tokenizes the statement after EXPLAIN, which sqlglot would keep as one string."""

    KEYWORDS = {word: kind for word, kind in Snowflake.Tokenizer.KEYWORDS.items() if word != "EXPLAIN"}


def tree(value: object) -> object:
    """Spells a node as its arguments, with its class under "@"."""
    if isinstance(value, exp.Expression):
        node = {name: tree(arg) for name, arg in value.args.items() if arg or arg == ""}
        node["@"] = type(value).__name__
        return node
    if isinstance(value, list):
        return [tree(item) for item in value]
    if isinstance(value, exp.DataType.Type):
        return value.name
    return value if isinstance(value, (str, bool)) else str(value)


def parse(dialect: Snowflake, sql: str) -> object:
    """Returns the statements' trees. String literals keep their escapes, which the caller reads."""
    tokens = ExplainTokenizer(dialect=dialect).tokenize(sql)
    is_explain = bool(tokens) and tokens[0].token_type == TokenType.VAR and tokens[0].text.upper() == "EXPLAIN"
    for token in tokens:
        if token.token_type == TokenType.STRING:
            token.text = sql[token.start + 1 : token.end]
    statements = LiteralParser(dialect=dialect).parse(tokens[1:] if is_explain else tokens, sql)
    trees = [tree(s) for s in statements if s and not isinstance(s, exp.Semicolon)]
    return [{"@": "Explain", "this": statement} for statement in trees] if is_explain else trees


def main() -> None:
    logging.disable()
    sys.setrecursionlimit(100_000)
    gc.set_threshold(500_000)  # collecting while a large tree grows doubles the time
    dialect = Snowflake()
    for line in sys.stdin:
        try:
            reply = {"statements": parse(dialect, json.loads(line))}
        except SqlglotError as error:
            reply = {"error": str(error)}
        print(json.dumps(reply), flush=True)


main()
