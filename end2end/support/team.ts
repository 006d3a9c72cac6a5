// An installation with accounts, and its people, each in a browser of their own.

import type { BrowserContext, Locator, Page } from "@playwright/test";
import { Api } from "./api";
import { Editor } from "./editor";
import { recordErrors } from "./fixtures";
import { hydrated, visit } from "./navigation";
import { test as base, button, expect, IMAGE_MODEL } from "./runs";

export const PASSWORD = "correct horse battery";
export const PRICE = { model: IMAGE_MODEL, price: { call: 0.04 } };
export const emailOf = (name: string) => `${name.toLowerCase()}@example.com`;

/** The HTTP API, with a browser's cookies. */
class BrowserApi extends Api {
  constructor(private readonly page: Page) {
    super("");
  }

  send(path: string, data: object) {
    return this.page.request.post(`/api/${path}`, { data });
  }

  override async post(path: string, body: object) {
    const response = await this.send(path, body);
    const answer = await response.text();
    expect(response.status(), `${path} answered ${answer.slice(0, 300)}`).toBe(200);
    return JSON.parse(answer);
  }
}

export class Person extends Editor {
  readonly email: string;
  readonly requests: BrowserApi;
  readonly alert: Locator;
  readonly heading: Locator;
  readonly cursors: Locator;
  readonly sharing: Locator;

  constructor(
    page: Page,
    readonly name: string,
  ) {
    const requests = new BrowserApi(page);
    super(page, requests);
    this.requests = requests;
    this.email = emailOf(name);
    this.alert = page.getByRole("alert");
    this.heading = page.getByRole("heading", { level: 1 });
    this.cursors = page.locator(".cursor");
    this.sharing = page.getByRole("dialog", { name: "Share" });
  }

  field(label: string) {
    return this.page.getByLabel(label, { exact: true });
  }

  button(name: string) {
    return button(this.page.locator("body"), name);
  }

  /** Fills in the page that an invitation leads to. */
  async join(password = PASSWORD) {
    await this.field("Name").fill(this.name);
    await this.field("Password").fill(password);
    await this.button("Continue").click();
  }

  async signIn(password = PASSWORD) {
    await hydrated(this.page, /\/login/);
    await this.field("E-mail").fill(this.email);
    await this.field("Password").fill(password);
    await this.button("Sign in").click();
  }

  async isHome() {
    await hydrated(this.page, "/");
    await expect(this.page.getByLabel("Describe a workflow")).toBeVisible();
  }

  async openAccount() {
    await this.page.getByRole("link", { name: "Account", exact: true }).click();
    await hydrated(this.page, "/account");
    await expect(this.heading).toHaveText(this.name);
  }

  async isSignedOut() {
    await visit(this.page, "/");
    await expect(this.heading).toHaveText("Sign in");
  }

  /** In the open workflow. */
  async share(other: Person, role: "Viewer" | "Editor") {
    await this.button("Share").click();
    await this.sharing.getByLabel("E-mail").fill(other.email);
    await this.sharing.getByLabel("As", { exact: true }).selectOption(role);
    await button(this.sharing, "Share").click();
    await expect(this.sharing.getByRole("listitem").filter({ hasText: other.email })).toBeVisible();
    await button(this.sharing, "Close").click();
  }
}

/** What a box with a Copy button holds. */
export async function copyable(page: Page, id: string) {
  return (await page.getByTestId(id).innerText()).trim();
}

type Fixtures = {
  /** Someone who has not signed in. */
  outsider: (name: string) => Promise<Person>;
  /** The first administrator, signed in. */
  ada: Person;
  /** Someone whom Ada has invited, signed in. */
  colleague: (name: string) => Promise<Person>;
};

const secretOf = (link: string) => link.split("/join/")[1];

export const test = base.extend<Fixtures>({
  accounts: true,
  api: ({ page }, use) => use(new BrowserApi(page)),
  outsider: async ({ browser, baseURL }, use, { tags }) => {
    const opened: { context: BrowserContext; errors: string[] }[] = [];
    await use(async (name) => {
      const context = await browser.newContext({ baseURL });
      opened.push({ context, errors: recordErrors(context, tags) });
      return new Person(await context.newPage(), name);
    });
    for (const { context } of opened) await context.close();
    expect(
      opened.flatMap(({ errors }) => errors),
      "errors in the other browsers",
    ).toEqual([]);
  },
  ada: async ({ page, server }, use) => {
    const ada = new Person(page, "Ada");
    const { name, email } = ada;
    const invitation = secretOf(server.firstLink);
    await ada.requests.post("session/join", { invitation, name, email, password: PASSWORD });
    await ada.requests.post("settings/price", PRICE);
    await use(ada);
  },
  colleague: ({ ada, outsider }, use) =>
    use(async (name) => {
      const person = await outsider(name);
      const { path } = await ada.requests.post("people/invite", { email: person.email });
      const invitation = secretOf(path);
      await person.requests.post("session/join", { invitation, name, password: PASSWORD });
      return person;
    }),
});

export { expect };
