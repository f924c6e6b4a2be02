// Numbers keep their digits, which JavaScript would round beyond 2^53, in the browsers that allow it.
const exact = (_, value, context) =>
  typeof value === "number" && !Number.isSafeInteger(value) && JSON.rawJSON ? JSON.rawJSON(context.source) : value;

// dryRun returns the server's answer or, with an error field, why there is none.
export async function dryRun(request, signal) {
  try {
    const response = await fetch("v1/dryrun/text", { method: "POST", body: JSON.stringify(request), signal });
    return { ...JSON.parse(await response.text(), exact), busy: response.status === 429 };
  } catch (error) {
    return { error: `The server did not answer: ${error.message}` };
  }
}

export async function listExamples() {
  const response = await fetch("v1/examples");
  if (!response.ok) throw new Error(`status ${response.status}`);
  return response.json();
}
