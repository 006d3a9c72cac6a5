import { createHash, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { CAUSES_NETWORK_ERRORS } from "../support/fixtures";
import { LoopbackProvider } from "../support/loopback";
import { visit } from "../support/navigation";
import { test as base, emailOf, expect, type Person } from "../support/team";

const CLIENT = { id: "hopwire", secret: "a-secret-of-the-client" };
const BEN = { sub: "ben-1", name: "Ben", email: emailOf("Ben"), email_verified: true };

/** An issuer with a consent page, which insists on the client's secret and on PKCE. */
class Issuer extends LoopbackProvider {
  /** Of the next ID token. They replace the sound ones. */
  claims: object = BEN;
  private readonly codes = new Map<string, URLSearchParams>();
  private readonly key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey;

  protected async answer(request: IncomingMessage, response: ServerResponse) {
    const { pathname, searchParams } = new URL(request.url ?? "", this.url);
    const reply = (status: number, body: object) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    switch (pathname) {
      case "/v1/.well-known/openid-configuration":
        return reply(200, {
          issuer: this.url,
          authorization_endpoint: `${this.url}/authorize`,
          token_endpoint: `${this.url}/token`,
        });
      case "/v1/authorize":
        return response.writeHead(200, { "content-type": "text/html" }).end(this.ask(searchParams));
      case "/v1/token": {
        const form = new URLSearchParams(await text(request));
        const id_token = this.redeem(form, request.headers.authorization);
        if (!id_token) return reply(400, { error: "invalid_grant" });
        return reply(200, { id_token, access_token: randomUUID(), token_type: "Bearer" });
      }
      default:
        return response.writeHead(204).end();
    }
  }

  private ask(asked: URLSearchParams) {
    const code = randomUUID();
    this.codes.set(code, asked);
    const state = asked.get("state") ?? "";
    const back = (answer: Record<string, string>) =>
      `${asked.get("redirect_uri")}?${new URLSearchParams({ ...answer, state })}`;
    return `<a href="${back({ code })}">Allow</a> <a href="${back({ error: "access_denied" })}">Deny</a>`;
  }

  private redeem(form: URLSearchParams, authorization?: string) {
    const code = form.get("code") ?? "";
    const asked = this.codes.get(code);
    this.codes.delete(code);
    const challenge = createHash("sha256").update(form.get("code_verifier") ?? "");
    const isSound =
      authorization === `Basic ${btoa(`${CLIENT.id}:${CLIENT.secret}`)}` &&
      form.get("grant_type") === "authorization_code" &&
      asked?.get("client_id") === CLIENT.id &&
      asked.get("redirect_uri") === form.get("redirect_uri") &&
      asked.get("code_challenge") === challenge.digest("base64url");
    if (!isSound) return undefined;

    const iat = Math.floor(Date.now() / 1000);
    const sound = { iss: this.url, aud: CLIENT.id, nonce: asked.get("nonce"), iat, exp: iat + 300 };
    const signed = [{ alg: "ES256" }, { ...sound, ...this.claims }]
      .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
      .join(".");
    const key = { key: this.key, dsaEncoding: "ieee-p1363" } as const;
    return `${signed}.${sign("sha256", Buffer.from(signed), key).toString("base64url")}`;
  }
}

const test = base.extend<{ issuer: Issuer; ben: Person }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from the pattern
  issuer: async ({}, use) => {
    const issuer = new Issuer();
    await issuer.start();
    await use(issuer);
    issuer.stop();
  },
  environment: ({ environment, issuer }, use) =>
    use({
      ...environment,
      HOPWIRE_OIDC_ISSUER: issuer.url,
      HOPWIRE_OIDC_CLIENT_ID: CLIENT.id,
      HOPWIRE_OIDC_CLIENT_SECRET: CLIENT.secret,
    }),
  ben: async ({ ada, outsider }, use) => {
    await ada.requests.post("people/invite", { email: BEN.email });
    await use(await outsider("Ben"));
  },
});

async function toIssuer({ page }: Person) {
  await visit(page, "/login");
  await page.getByRole("link", { name: "Use single sign-on" }).click();
}

async function signOn(person: Person, answer = "Allow") {
  await toIssuer(person);
  await person.page.getByRole("link", { name: answer }).click();
}

test("an invited person signs on, and is known later under a new address", async ({
  issuer,
  ben,
}) => {
  await signOn(ben);
  await ben.isHome();
  await ben.requests.create([], "His own");
  await ben.openAccount();
  await ben.button("Sign out").click();
  await expect(ben.heading).toHaveText("Sign in");

  issuer.claims = { ...BEN, email: "benjamin@example.com" };
  await signOn(ben);
  await expect(ben.page.getByRole("link", { name: "His own" })).toBeVisible();
});

test("someone who has a password signs on to the same account", async ({
  issuer,
  ada,
  outsider,
}) => {
  await ada.requests.create([], "Her own");
  issuer.claims = { sub: "ada-1", email: "Ada@Example.com", email_verified: true };
  const laptop = await outsider("Ada");
  await signOn(laptop);
  await expect(laptop.page.getByRole("link", { name: "Her own" })).toBeVisible();
});

test(
  "an unknown address, an unverified one and an unsound token are refused",
  CAUSES_NETWORK_ERRORS,
  async ({ issuer, ben }) => {
    const refused: [object, string][] = [
      [{ email: "nobody@example.com" }, "No account or invitation"],
      [{ email_verified: false }, "No account or invitation"],
      [{ aud: "another-client" }, "Single sign-on did not work"],
      [{ iss: `${issuer.url}/another` }, "Single sign-on did not work"],
      [{ nonce: "of another attempt" }, "Single sign-on did not work"],
      [{ exp: 1 }, "Single sign-on did not work"],
    ];
    for (const [claims, reason] of refused) {
      await test.step(JSON.stringify(claims), async () => {
        issuer.claims = { ...BEN, ...claims };
        await signOn(ben);
        await expect(ben.heading).toContainText(reason);
        await ben.isSignedOut();
      });
    }
  },
);

test(
  "a sign-on that is declined, or finished in another browser, signs no one in",
  CAUSES_NETWORK_ERRORS,
  async ({ ben, outsider }) => {
    await signOn(ben, "Deny");
    await expect(ben.heading).toContainText("Start again");
    await ben.isSignedOut();

    await toIssuer(ben);
    const allow = ben.page.getByRole("link", { name: "Allow" });
    const other = await outsider("Cleo");
    await toIssuer(other);
    await other.page.waitForURL(/authorize/);
    await other.page.goto((await allow.getAttribute("href")) ?? "");
    await expect(other.heading).toContainText("Start again");
    await other.isSignedOut();
    await allow.click();
    await ben.isHome();
  },
);
