import sax, { type SAXParser, type Tag } from 'sax';
import { type Chunks, type Job, Unmaskable } from '../job.js';
import { XML_ESCAPES } from '../text/escapes.js';
import { Rewriter } from './rewriter.js';

const ATTRIBUTE = /([^\s=<]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/g;
const MARKUP = /^xmlns(:|$)|^(xsi|xml):/;

const invalid = (): Unmaskable => new Unmaskable('it is not well-formed XML');
const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

function strictParser(): SAXParser {
  const parser = sax.parser(true, { position: true });
  // The parser's own message would quote the document.
  parser.onerror = () => {
    throw invalid();
  };
  // Entities that the document declares could hide a value.
  parser.ondoctype = (doctype) => {
    if (doctype.includes('[')) throw invalid();
  };
  return parser;
}

/** The parser is asked only where things stand, so bytes outside ASCII can all be one letter to it. */
const asAscii = (text: string): string => text.replace(/[\x80-\xff]/g, 'e');

/** The name and namespace of the outermost element, from the first bytes of a document. */
export function rootOf(head: string): { name: string; namespace: string } | undefined {
  const parser = sax.parser(true, { xmlns: true });
  let root: { name: string; namespace: string } | undefined;
  parser.onerror = () => void parser.resume();
  parser.onopentag = (tag) => (root ??= { name: tag.name, namespace: 'uri' in tag ? tag.uri : '' });
  for (let at = 0; !root && at < head.length; at += 256) parser.write(asAscii(head.slice(at, at + 256)));
  return root;
}

/** `<custom-attribute attribute-id="tier">` and `<field name="email">` go by the name in their attribute. */
function fieldName({ name, attributes }: Tag): string {
  const element = localName(name);
  if (attributes['attribute-id']) return `c_${attributes['attribute-id']}`;
  const isGeneric = /^(field|attribute|property|param(eter)?|column|entry)$/i.test(element);
  return (isGeneric && (attributes.name ?? attributes.key ?? attributes.id)) || element;
}

export async function* maskXml(chunks: Chunks, job: Job): AsyncGenerator<Buffer> {
  const rewriter = new Rewriter(job, XML_ESCAPES);
  const parser = strictParser();
  const names: string[] = [];
  /** Where the last tag ended. What lies between two tags is one value, with its comments and CDATA sections. */
  let textStart = 0;
  let isLeaf = false;

  function addText(end: number, name: string, record = rewriter.record): void {
    const text = rewriter.slice(textStart, end);
    const start = text.search(/[^ \t\r\n]/);
    if (start === -1) return;
    let length = text.length;
    while (' \t\r\n'.includes(text[length - 1] ?? '.')) length -= 1;
    const raw = text.slice(start, length);
    const isNumber = /^(gender|latitude|longitude)$/.test(name) && /^-?[\d.]+$/.test(raw);
    rewriter.value(name, textStart + start, raw, isNumber, record);
  }

  parser.onopentag = (tag) => {
    const start = parser.startTagPosition - 1;
    addText(start, 'comment');
    const name = fieldName(tag as Tag);
    names.push(name);
    rewriter.open(name);
    for (const match of rewriter.slice(start, parser.position).matchAll(ATTRIBUTE)) {
      const [whole, attribute = '', double, single = ''] = match;
      const raw = double ?? single;
      // All within a field of the team's is masked, but for the attribute that says which field it is.
      const { field } = rewriter.record;
      if (!MARKUP.test(attribute) && !(field.team && job.fields.of(raw).id === field.id))
        rewriter.value(localName(attribute), start + match.index + whole.length - raw.length - 1, raw);
    }
    textStart = parser.position;
    isLeaf = true;
  };
  parser.onclosetag = () => {
    const name = names.pop() ?? '';
    const start = parser.startTagPosition - 1;
    // The text of `<email>` is a value of the record around it.
    if (start > textStart) addText(start, isLeaf ? name : 'comment', rewriter.record.parent);
    rewriter.close(parser.position);
    textStart = parser.position;
    isLeaf = false;
  };

  let length = 0;
  for await (const chunk of chunks) {
    const text = chunk.toString('latin1');
    length += text.length;
    rewriter.append(text);
    parser.write(asAscii(text));
    yield rewriter.take(false);
  }
  parser.close();
  addText(length, 'comment');
  yield rewriter.take(true);
}
