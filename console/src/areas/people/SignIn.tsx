import "./people.css";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { queries, send, SESSION } from "../../api/client";
import { Button, Field, Notice } from "../../ui";
import { fieldsOf, PasswordField } from "./forms";

type Credentials = Record<string, string>;

/** A link may carry a key after `#`, which a browser sends nowhere. */
function keyInAddress(): string | null {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key) history.replaceState(null, "", location.pathname + location.search);
  return key;
}

let linkedKey = keyInAddress();

async function signIn({ key, name, password }: Credentials) {
  if (key) await send("POST", SESSION, { key });
  if (key && name) await send("POST", "/v1/users", { name, password, role: "admin" });
  if (name) await send("POST", SESSION, { name, password });
}

export function SignIn({ firstRun }: { firstRun: boolean }) {
  const [withKey, setWithKey] = useState(false);
  const { mutate, error, isPending } = useMutation({
    mutationFn: signIn,
    onSuccess: () => queries.resetQueries(),
    meta: { showsError: true },
  });
  useEffect(() => {
    document.title = "Sign in · Stepwell";
    if (linkedKey) mutate({ key: linkedKey });
    linkedKey = null;
  }, [mutate]);
  const settingUp = firstRun && !withKey;
  return (
    <main className="sign-in">
      <form className="stack" onSubmit={(event) => mutate(fieldsOf(event))}>
        <img src="/console/logo.svg" alt="" width={40} height={40} />
        <h1>{settingUp ? "Make the first admin" : "Sign in to Stepwell"}</h1>
        {(firstRun || withKey) && (
          <Field label="API key" hint="The server printed it when it first started, or it is in STEPWELL_API_KEY.">
            <input name="key" type="password" required autoComplete="off" />
          </Field>
        )}
        {!withKey && (
          <>
            <Field label="Name">
              <input name="name" required autoComplete="username" autoCapitalize="none" />
            </Field>
            <PasswordField label="Password" name="password" isNew={firstRun} />
          </>
        )}
        {error && <Notice tone="bad">{error.message}</Notice>}
        <Button look="primary" type="submit" disabled={isPending}>
          {settingUp ? "Make the admin and sign in" : "Sign in"}
        </Button>
        <Button look="quiet" onClick={() => setWithKey(!withKey)}>
          {withKey ? "Use a name and password" : "Use only an API key"}
        </Button>
      </form>
    </main>
  );
}
