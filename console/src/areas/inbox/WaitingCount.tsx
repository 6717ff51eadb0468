export function WaitingCount() {
  return null;
}
