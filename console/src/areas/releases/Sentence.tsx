/** One of the server's sentences, with what it puts in backticks set as code. */
export function Sentence({ children }: { children: string | null }) {
  return children?.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}
