// Loaded before an example, it replaces OpenAI's models with one that lists a folder and repeats the answer.
import { Usage, setDefaultModelProvider, setTracingDisabled } from '@openai/agents';

function respond({ input }) {
  const items = typeof input === 'string' ? [{ content: input }] : input;
  const result = items.find(({ type }) => type === 'function_call_result');
  if (result) {
    const content = [{ type: 'output_text', text: JSON.stringify(result.output) }];
    return { type: 'message', role: 'assistant', status: 'completed', content };
  }
  const path = /\/.*/.exec(items[0].content)[0];
  return { type: 'function_call', callId: '1', name: 'list_directory', arguments: JSON.stringify({ path }) };
}

setTracingDisabled(true);
setDefaultModelProvider({
  getModel: () => ({ getResponse: async (request) => ({ usage: new Usage(), output: [respond(request)] }) }),
});
