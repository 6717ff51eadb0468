import "./people.css";
import { Page } from "../../ui";
import { AuditLog } from "./AuditLog";
import { Keys } from "./Keys";
import { Users } from "./Users";

export default function People() {
  return (
    <Page title="People">
      <Users />
      <Keys />
      <AuditLog />
    </Page>
  );
}
