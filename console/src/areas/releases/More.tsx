import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { Button } from "../../ui";

export function More({ query }: { query: UseInfiniteQueryResult }) {
  if (!query.hasNextPage) return null;
  return (
    <Button look="quiet" disabled={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
      Show earlier ones
    </Button>
  );
}
