// Masks the messages that a server sends on a WebSocket, as Managed Runtime does with its logs.
import { Transform, type Writable } from 'node:stream';
import * as ws from 'ws';
import { MIB } from '../../../base/host/files.js';
import type { Job } from '../../../masking/job.js';
import { maskMessage } from '../../../masking/whole.js';

/** `ws` exports these two, but its type declarations leave them out. */
const { Receiver, Sender } = ws as unknown as {
  Receiver: new (options: { maxPayload: number }) => Writable;
  Sender: { frame(data: Buffer, options: { fin: boolean; opcode: number }): Buffer[] };
};

const OPCODES = { text: 1, binary: 2, close: 8, ping: 9, pong: 10 };
const NO_STATUS = 1005;

function closing(code: number, reason: Buffer): Buffer {
  return code === NO_STATUS
    ? Buffer.alloc(0)
    : Buffer.concat([Buffer.from([code >> 8, code & 0xff]), reason]);
}

export function maskedFrames(job: Job, onMasked: () => void): Transform {
  const received: { opcode: number; data: Buffer }[] = [];
  const receiver = new Receiver({ maxPayload: 16 * MIB })
    .on('message', (data: Buffer, isBinary: boolean) =>
      received.push({ opcode: isBinary ? OPCODES.binary : OPCODES.text, data }),
    )
    .on('ping', (data: Buffer) => received.push({ opcode: OPCODES.ping, data }))
    .on('pong', (data: Buffer) => received.push({ opcode: OPCODES.pong, data }))
    .on('conclude', (code: number, reason: Buffer) =>
      received.push({ opcode: OPCODES.close, data: closing(code, reason) }),
    )
    // The callback of `write` gets the error too.
    .on('error', () => undefined);

  async function framesOf(chunk: Buffer): Promise<Buffer> {
    if (receiver.writable)
      await new Promise((resolve, reject) =>
        receiver.write(chunk, (error) => (error ? reject(error) : resolve(0))),
      );
    const frames: Buffer[] = [];
    for (const { opcode, data } of received.splice(0)) {
      const payload = opcode < OPCODES.close ? await maskMessage(data, job) : data;
      frames.push(...Sender.frame(payload, { fin: true, opcode }));
    }
    onMasked();
    return Buffer.concat(frames);
  }

  return new Transform({
    transform: (chunk: Buffer, _, done) => void framesOf(chunk).then((frames) => done(null, frames), done),
  });
}
