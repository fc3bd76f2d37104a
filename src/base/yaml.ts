// YAML in time that is linear in its size. The library's own search for repeated keys is quadratic, and it
// works through all of a deep nesting before it gives up.
import { type CST, Composer, Document, Lexer, type LineCounter, Parser, isScalar, visit } from 'yaml';

const MAX_DEPTH = 100;

type Fault = (offset: number, message: string, hint?: string) => Error;

function* tokensOf(text: string, lines: LineCounter, fault: Fault): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_DEPTH)
      throw fault(parser.offset, `it is nested more than ${MAX_DEPTH} deep`);
  }
  yield* parser.end();
}

/** The one document of a text. Throws what `fault` makes of the first thing that is wrong. */
export function readYaml(text: string, lines: LineCounter, fault: Fault): Document {
  const composer = new Composer({ uniqueKeys: false, logLevel: 'error' });
  const [yaml = new Document(), second] = composer.compose(tokensOf(text, lines, fault), true, text.length);
  const [syntax] = yaml.errors;
  if (syntax) throw fault(syntax.pos[0], syntax.message);
  if (second) throw fault(second.range[0], 'a second document starts here');
  visit(yaml, {
    Map(_, { items }) {
      const seen = new Set<string>();
      for (const { value, range } of items.map(({ key }) => key).filter(isScalar)) {
        if (seen.has(String(value)))
          throw fault(
            range?.[0] ?? 0,
            `the key "${String(value)}" is repeated`,
            'Put all its values below the first one.',
          );
        seen.add(String(value));
      }
    },
  });
  return yaml;
}
