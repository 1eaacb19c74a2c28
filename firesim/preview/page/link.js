// Keeps the page in step with the server: states come in, and choices go out.
//
// A browser opens only six connections to one server. So one tab listens for all of them, and
// when it closes, the lock passes to another.

export class Link {
  state = null; // the server's latest
  isConnected = false;
  refusal = ""; // why this tab's last choice was not taken

  #onChange;
  #unsent = {};
  #sending = null;
  #sent = Promise.resolve();
  #tabs = new BroadcastChannel("states");

  constructor(onChange) {
    this.#onChange = onChange;
    this.#tabs.onmessage = ({ data }) => this.#receive(data);
    navigator.locks.request("states", () => new Promise(() => this.#listen()));
    this.#post({});
  }

  /** Where the controls stand, with the choices that are still on their way. */
  get view() {
    return { ...this.state?.view, ...this.#sending, ...this.#unsent };
  }

  /** Resolves once the server has every choice made so far. */
  get settled() {
    return this.#sent;
  }

  /** Choices are sent one lot at a time, so that the last one made wins. */
  choose(choices) {
    if (!this.isConnected) return;
    Object.assign(this.#unsent, choices);
    if (!this.#sending) this.#sent = this.#send();
    this.#onChange();
  }

  async #send() {
    while (Object.keys(this.#unsent).length) {
      [this.#sending, this.#unsent] = [this.#unsent, {}];
      await this.#post(this.#sending);
    }
    this.#sending = null;
    this.#onChange();
  }

  async #post(choices) {
    const headers = { "Content-Type": "application/json" };
    const request = { method: "POST", headers, body: JSON.stringify(choices) };
    const response = await fetch("view", request).catch(() => null);
    if (!response) return this.#receive(null);
    this.refusal = response.ok ? "" : await response.text();
    if (response.ok) this.#receive(await response.json());
  }

  #listen() {
    const share = (state) => {
      this.#tabs.postMessage(state);
      this.#receive(state);
    };
    const states = new EventSource("states");
    states.onmessage = (event) => share(JSON.parse(event.data));
    states.onerror = () => share(null);
  }

  /** Takes a state, or null when the server has gone. */
  #receive(state) {
    const before = this.state;
    const isSameRun = state?.run === before?.run;
    this.isConnected = Boolean(state);
    if (state && !(isSameRun && state.version < before.version)) this.state = state;
    // A server that was started again gets the choices that its forerunner had.
    if (state && !isSameRun && state.source === before?.source) this.choose(before.choices);
    if (this.state) this.#onChange();
  }
}
