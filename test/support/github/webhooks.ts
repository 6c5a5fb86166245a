import { createHmac, randomUUID } from "node:crypto";

export interface Delivery {
  id: string;
  name: string;
  payload: Record<string, unknown>;
}

type Receiver = string | ((delivery: Delivery) => unknown);

/** Deliveries go out as events happen, unless a test holds them to repeat, reorder or drop them. */
export class Webhooks {
  /** Every event so far, delivered or not. */
  readonly all: Delivery[] = [];
  readonly held: Delivery[] = [];
  /** The status of each answer. 0: the receiver could not be reached. */
  readonly answers: { delivery: Delivery; status: number }[] = [];
  readonly #secret: string;
  readonly #underWay = new Set<Promise<unknown>>();
  #receiver: Receiver | undefined;
  #holding = false;

  constructor(secret: string) {
    this.#secret = secret;
  }

  /** A URL on loopback gets signed requests; a function gets the delivery itself. */
  sendTo(receiver: Receiver | undefined) {
    this.#receiver = receiver;
  }

  hold() {
    this.#holding = true;
  }

  /** Stops holding, and sends what `arrange` returns, one after another. */
  async release(arrange = (held: Delivery[]) => held) {
    this.#holding = false;
    for (const delivery of arrange(this.held.splice(0))) await this.deliver(delivery);
  }

  /** Stops holding, and loses what was held. */
  drop() {
    this.#holding = false;
    return this.held.splice(0);
  }

  /** Sends a delivery now, even one that was sent before. Like GitHub, it never retries. */
  deliver(delivery: Delivery, receiver = this.#receiver): Promise<number> {
    const answered = this.#send(delivery, receiver).then((status) => {
      this.answers.push({ delivery, status });
      this.#underWay.delete(answered);
      return status;
    });
    this.#underWay.add(answered);
    return answered;
  }

  /** Waits for answers. The receiver may still be working on what it acknowledged. */
  async settled() {
    while (this.#underWay.size > 0) await Promise.all(this.#underWay);
  }

  emit(name: string, payload: Delivery["payload"]) {
    const delivery = { id: randomUUID(), name, payload };
    this.all.push(delivery);
    if (this.#holding) this.held.push(delivery);
    else if (this.#receiver) void this.deliver(delivery);
  }

  async #send(delivery: Delivery, receiver: Receiver | undefined) {
    // The act that caused the event finishes first.
    await Promise.resolve();
    if (receiver === undefined) return 0;
    if (typeof receiver === "function") {
      await receiver(delivery);
      return 200;
    }
    const body = JSON.stringify(delivery.payload);
    const headers = {
      "content-type": "application/json",
      "x-github-event": delivery.name,
      "x-github-delivery": delivery.id,
      "x-hub-signature-256": `sha256=${createHmac("sha256", this.#secret).update(body).digest("hex")}`,
    };
    try {
      const response = await fetch(receiver, { method: "POST", headers, body });
      await response.arrayBuffer();
      return response.status;
    } catch {
      return 0;
    }
  }
}
