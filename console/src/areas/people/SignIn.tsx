export function SignIn({ firstRun }: { firstRun: boolean }) {
  return String(firstRun);
}
