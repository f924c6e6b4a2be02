// In milliseconds. The server gives up on a run after 30 seconds, and asks a client to wait for one when it is busy.
const timeout = 35_000;
const retryPause = 1000;

export const sleep = (time) => new Promise((resume) => setTimeout(resume, time));

// ask returns the server's answer or, in its error field, why there is none. With retry, that may pass by itself.
export async function ask(path, request, signal = new AbortController().signal) {
  let response, answer;
  try {
    response = await fetch(path, {
      method: request ? "POST" : "GET",
      body: JSON.stringify(request),
      signal: AbortSignal.any([signal, AbortSignal.timeout(timeout)]),
    });
    answer = parse(await response.text());
  } catch {
    return { error: "The server did not answer.", retry: true };
  }
  const { status, statusText } = response;
  if (status === 429) return { error: "The server is busy.", retry: true };
  const isDragnet = status >= 400 ? typeof answer?.error === "string" && status !== 502 && status !== 504 : answer;
  if (isDragnet) return answer;
  // A proxy has answered, with a page of its own.
  return { error: `The server did not answer: something on the way sent ${status} ${statusText}`.trim() + ".", retry: status !== 413 };
}

// keepAsking tells onFailure of each attempt that it repeats. After an abort, its result means nothing.
export async function keepAsking(path, request, signal, onFailure) {
  for (;;) {
    const answer = await ask(path, request, signal);
    if (!answer.retry || signal?.aborted) return answer;
    onFailure?.(answer);
    await sleep(retryPause);
  }
}

// Numbers keep their digits, which JavaScript would round beyond 2^53, in the browsers that allow it.
const exact = (_, value, context) =>
  typeof value === "number" && !Number.isSafeInteger(value) && JSON.rawJSON ? JSON.rawJSON(context.source) : value;

function parse(text) {
  try {
    return JSON.parse(text, exact);
  } catch {
    return null;
  }
}
