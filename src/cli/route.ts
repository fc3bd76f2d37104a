import { nearest } from '../base/suggest.js';

/** The official CLI's topics. Some are within two edits of ours, and none is a slip. */
const OFFICIAL_TOPICS =
  `am auth autocomplete bm cap cip code content debug docs ecdn job logs metrics mrt ods plugins
  preferences sandbox scaffold scapi sfnext sites slas version webdav`.split(/\s+/);

/** The one topic that has commands of both programs. */
export const SHARED_TOPIC = 'setup';

export type Route =
  | { to: 'us'; args: string[] }
  /** `guess` is a command of ours to mention if there is no official CLI. */
  | { to: 'official'; typed: string; guess?: string }
  | { to: 'nobody'; typed: string; guess?: string };

/** Whose command line this is. `ours` lists our commands, as in `policy check`. */
export function route(args: string[], ours: string[]): Route {
  const isHelp = args[0] === 'help';
  const rest = isHelp ? args.slice(1) : args;
  const firstFlag = rest.findIndex((arg) => arg.startsWith('-'));
  const [topic, command] = firstFlag === -1 ? rest : rest.slice(0, firstFlag);
  const typed = [topic, command].join(' ').trim();
  const topics = ours.map((name) => name.split(' ')[0] ?? name);
  const isOurTopic = topic !== undefined && topics.includes(topic);

  if (topic === undefined || ours.includes(typed) || (isOurTopic && (command ?? 'help') === 'help')) {
    const onlyNamesTopic = args.length === (isOurTopic ? 1 : 0);
    return { to: 'us', args: isHelp || onlyNamesTopic ? [...rest, '--help'] : args };
  }
  if (OFFICIAL_TOPICS.includes(topic.split(':')[0] ?? topic)) return { to: 'official', typed };
  const guess = nearest(typed, command === undefined ? [...ours, ...topics] : ours);
  if (guess !== undefined || (isOurTopic && topic !== SHARED_TOPIC)) return { to: 'nobody', typed, guess };
  const withTopic = ours.find((name) => name.endsWith(` ${topic}`));
  return { to: 'official', typed, guess: isOurTopic ? undefined : (withTopic ?? nearest(topic, topics)) };
}
