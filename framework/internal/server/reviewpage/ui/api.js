async function call(path, options) {
  let response, answer;
  try {
    response = await fetch("api/" + path, options);
    answer = await response.json();
  } catch {
    throw new Error("nluhost does not answer. Your decisions so far are saved; run the same command to go on.");
  }
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export const get = (path, query = {}) => call(path + "?" + new URLSearchParams(query));

export const post = (decision) => call("decisions", { method: "POST", body: JSON.stringify(decision) });

export const fallback = "nlu_fallback";

// labelOf is the judgement that gives a line an intent, with the slots that it shows unless it is out of scope.
export const labelOf = (line, intent) => ({ text: line.text, intent, slots: intent === fallback ? [] : line.slots });
