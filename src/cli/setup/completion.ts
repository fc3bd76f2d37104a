import { Argument, Command } from 'commander';
import bash from '../../../templates/completion/bash.hbs';
import fish from '../../../templates/completion/fish.hbs';
import { SAFETY_LEVELS } from '../../base/levels.js';
import { TOPICS } from '../commands.js';
import { withExamples } from '../help.js';
import { print } from '../terminal.js';

/** What can be typed after some words: a topic's commands, a command's flags, or a flag's values. */
interface Continuation {
  after: string;
  words: string;
}

async function continuations(): Promise<{ commands: Continuation[]; values: Continuation[] }> {
  const commands = [{ after: '', words: Object.keys(TOPICS).join(' ') }];
  const values = new Map<string, readonly string[]>([['--safety-level', SAFETY_LEVELS]]);
  for (const [topic, { commands: loaders }] of Object.entries(TOPICS)) {
    commands.push({ after: topic, words: Object.keys(loaders).join(' ') });
    for (const [name, load] of Object.entries(loaders)) {
      const options = (await load()).command().options.filter(({ hidden }) => !hidden);
      const flags = [...options.map(({ long }) => long), '--debug', '--help'];
      commands.push({ after: `${topic} ${name}`, words: flags.join(' ') });
      for (const { long, argChoices } of options) if (long && argChoices) values.set(long, argChoices);
    }
  }
  return { commands, values: [...values].map(([after, words]) => ({ after, words: words.join(' ') })) };
}

export function command(): Command {
  const completion = new Command('completion')
    .description("Print a script that completes this program's commands and flags in a shell")
    .addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'fish']))
    .action(async (shell: string) => {
      const template = shell === 'fish' ? fish : bash;
      print(template({ ...(await continuations()), isZsh: shell === 'zsh' }).trimEnd());
    });
  return withExamples(
    completion,
    'b2c setup completion bash >> ~/.bashrc',
    'b2c setup completion zsh >> ~/.zshrc',
    'b2c setup completion fish > ~/.config/fish/conf.d/b2c-openshell.fish',
  );
}
