// Answers in the streaming formats of two makers. Each first has the agent run a command, and then says `hello`.

function stream(response, events) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(
    events
      .map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`)
      .join(''),
  );
}

function gemini(body, command) {
  const part = body.includes('"functionResponse"')
    ? { text: 'hello' }
    : { functionCall: { name: 'run_shell_command', args: { command } } };
  return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
}

function anthropic(body, command) {
  const calls = body.includes('"name":"bash"') && !body.includes('tool_result');
  const usage = { input_tokens: 1, output_tokens: 1 };
  const [block, delta] = calls
    ? [
        { type: 'tool_use', id: 't', name: 'bash', input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify({ command, description: 'A test' }) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text: 'hello' },
      ];
  return [
    {
      type: 'message_start',
      message: { id: 'm', type: 'message', role: 'assistant', model: 'm', content: [], usage },
    },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: calls ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ];
}

export const modelThatRuns = (command) => async (request, response) => {
  const body = Buffer.concat(await request.toArray()).toString();
  stream(response, (request.url.startsWith('/v1beta/') ? gemini : anthropic)(body, command));
};
