// The steps that the container engine takes.
import type { Engine } from '../gateway/programs.js';
import type { Step } from './step.js';

function imageStep(kind: Step['kind'], subject: string, title: string, argv: Step['argv']): Step {
  return { kind, subject, title, argv, sharedBy: 'docker' };
}

export function buildImage(engine: Engine, tag: string, folder: string): Step {
  const title = `Building the image ${tag}, which can take a few minutes`;
  return imageStep('build-image', tag, title, [engine, 'build', '-t', tag, folder]);
}

export function pullImage(engine: Engine, image: string): Step {
  return imageStep('pull-image', image, `Pulling ${image}`, [engine, 'pull', image]);
}

export function pushImage(tag: string, image: string): Step[] {
  return [
    imageStep('tag-image', image, `Tagging ${image}`, ['docker', 'tag', tag, image]),
    imageStep('push-image', image, `Pushing ${image}`, ['docker', 'push', image]),
  ];
}
