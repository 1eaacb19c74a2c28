// Keeps the page in step with the server: states come in, and choices, files and orders go out.
//
// A browser opens only six connections to one server. So one tab listens for all of them, and
// when it closes, the lock passes to another.

export class Link {
  state = null; // the server's latest
  isConnected = false;
  refusal = ""; // why this tab's last choice or file was not taken
  opening = ""; // the name of the file that is on its way

  #onChange;
  #unsent = {};
  #sending = null;
  #sent = Promise.resolve();
  #earlier = null; // the choices made before the server was started again
  #tabs = new BroadcastChannel("states");

  constructor(onChange) {
    this.#onChange = onChange;
    this.#tabs.onmessage = ({ data }) => this.#receive(data);
    navigator.locks.request("states", () => new Promise(() => this.#listen()));
    this.post("view", {});
  }

  /** Where the controls stand, with the choices that are still on their way. */
  get view() {
    const pending = Object.entries({ ...this.#sending, ...this.#unsent });
    const made = Object.fromEntries(pending.filter(([, value]) => value !== null));
    return { preset: this.state?.preset, ...this.state?.view, ...made };
  }

  get isSending() {
    return Boolean(this.#sending);
  }

  /** Resolves once the server has every choice made so far. */
  get settled() {
    return this.#sent;
  }

  /** Choices are sent one lot at a time, so that the last one made wins. */
  choose(choices) {
    if (!this.isConnected) return;
    for (const name in choices) delete this.#earlier?.choices[name];
    // Tuning belongs to the preset that it was made on, so it must arrive before a switch.
    if ("preset" in choices && this.#sending) {
      this.#sent.then(() => this.choose(choices));
      return;
    }
    Object.assign(this.#unsent, choices);
    if (!this.#sending) this.#sent = this.#send();
    this.#onChange();
  }

  /** Uploads a file in one of the roles that the server knows, with the choices that go with it. */
  async open(role, file, choices) {
    const most = this.state.uploads.most_bytes;
    if (file.size > most) {
      this.refusal = `${file.name} is larger than ${most / 1e9} GB. Name it on the command line.`;
    } else if (/\.toml$/i.test(file.name)) {
      this.refusal = `${file.name} is a preset. To open it, name it after: firesim preview`;
    } else {
      [this.refusal, this.opening] = ["", file.name];
      this.#onChange();
      await this.#sent;
      this.refusal = await this.#request(`open/${role}`, file, {
        "Content-Type": "application/octet-stream",
        "File-Name": encodeURIComponent(file.name.toWellFormed()),
        Choices: encodeURIComponent(JSON.stringify(choices)),
      });
      this.opening = "";
    }
    this.#onChange();
    return !this.refusal;
  }

  /** Resolves to the reason for a refusal, or to "". */
  post(route, object) {
    return this.#request(route, JSON.stringify(object), { "Content-Type": "application/json" });
  }

  async #send() {
    while (Object.keys(this.#unsent).length) {
      [this.#sending, this.#unsent] = [this.#unsent, {}];
      const refusal = await this.post("view", this.#sending);
      if (Object.keys(this.#sending).some((name) => name !== "playhead")) this.refusal = refusal;
    }
    this.#sending = null;
    this.#onChange();
  }

  async #request(route, body, headers) {
    const response = await fetch(route, { method: "POST", headers, body }).catch(() => null);
    if (!response) return body instanceof File ? `${body.name} could not be read.` : "";
    if (!response.ok) return response.text();
    this.#receive(await response.json());
    return "";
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
    if (state && !isSameRun) {
      const own = before?.own.stated ? before.own : this.#earlier;
      this.#earlier = state.source === before?.source ? own : null;
    }
    if (this.#earlier && state?.own.stated) this.#restore(state.own.stated);
    if (this.state) this.#onChange();
  }

  /** A server that was started again gets the old choices, unless their key or the plate differs. */
  #restore(now) {
    const { choices, stated } = this.#earlier;
    const isUntouched = ([name]) => ["plate", name].every((one) => String(stated[one]) === String(now[one]));
    this.#earlier = null;
    this.choose(Object.fromEntries(Object.entries(choices).filter(isUntouched)));
  }
}
