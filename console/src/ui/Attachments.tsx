import { FileText, Link, Paperclip } from "lucide-react";
import { useState } from "react";
import { url } from "../api/client";
import "./attachments.css";

/** A message's attachments. One that an integrator made may have any shape. */
export function Attachments({ conversation, attachments }: { conversation: string; attachments: unknown[] }) {
  return (
    <ul className="attachments" aria-label="Attachments">
      {attachments.map((attachment, index) => (
        <li key={index}>
          <Attachment conversation={conversation} attachment={attachment} />
        </li>
      ))}
    </ul>
  );
}

function Attachment({ conversation, attachment }: { conversation: string; attachment: unknown }) {
  const fields = (typeof attachment === "string" ? { url: attachment } : (attachment ?? {})) as Record<string, unknown>;
  const [id, name, type, link] = [fields.id, fields.name, fields.type, fields.url].map((field) =>
    typeof field === "string" ? field : undefined,
  );
  if (id && name && /^file_[0-9a-f]+$/.test(id)) {
    const address = url`/v1/conversations/${conversation}/attachments/${id}`;
    return <Stored address={address} name={name} isImage={type?.startsWith("image/") ?? false} />;
  }
  // Another site's picture is not loaded, since that would tell it who is looking.
  if (link && /^https?:\/\//i.test(link) && URL.canParse(link)) {
    return (
      <a className="attachments-file" href={link} target="_blank" rel="noreferrer">
        <Link aria-hidden /> {name ? `${name} (${new URL(link).host})` : link}
      </a>
    );
  }
  return (
    <span className="attachments-file">
      <Paperclip aria-hidden /> {typeof attachment === "string" ? attachment : JSON.stringify(attachment)}
    </span>
  );
}

function Stored({ address, name, isImage }: { address: string; name: string; isImage: boolean }) {
  // Most browsers cannot draw an iPhone's HEIC.
  const [drawn, setDrawn] = useState(isImage);
  return (
    <a className={drawn ? undefined : "attachments-file"} href={address} target="_blank" rel="noreferrer" title={name}>
      {drawn ? (
        <img src={address} alt={name} loading="lazy" onError={() => setDrawn(false)} />
      ) : (
        <>
          <FileText aria-hidden /> {name}
        </>
      )}
    </a>
  );
}
