import "./conversations.css";
import "./talk.css";
import { useRoute } from "wouter";
import { Detail } from "./Detail";
import { List } from "./List";
import { idIn } from "./api";

export default function Conversations() {
  const [, params] = useRoute("/conversations/:id");
  return params ? <Detail key={params.id} id={idIn(params.id)} /> : <List />;
}
