/** A vitest reporter for CI, which has every program that a test needs: there, a skipped test fails the run. */
export default class NoSkips {
  onTestRunEnd(modules) {
    const tests = modules.flatMap((module) => [...module.children.allTests()]);
    const having = (state) => tests.filter((test) => test.result().state === state);
    const [passed, failed, skipped] = ['passed', 'failed', 'skipped'].map(having);
    for (const test of skipped) console.error(`Skipped: ${test.fullName} ${test.result().note ?? ''}`);
    console.log(`${passed.length} passed, ${failed.length} failed, ${skipped.length} skipped`);
    if (skipped.length > 0) process.exitCode = 1;
  }
}
