/** The metrics that CloudWatch would take from a log, keyed as `Name` or `Name Dimension=value`. */
export function readMetrics(log: string): Record<string, number> {
  const documents = log
    .split('\n')
    .filter((line) => line.startsWith('{"_aws"'))
    .map((line) => JSON.parse(line));
  return Object.fromEntries(
    documents.flatMap((document) =>
      document._aws.CloudWatchMetrics.flatMap(({ Dimensions, Metrics }) =>
        Dimensions.flatMap((names: string[]) => {
          const labels = names
            .filter((name) => name !== 'service')
            .map((name) => `${name}=${document[name]}`);
          return Metrics.map(({ Name }) => [[Name, ...labels].join(' '), document[Name]]);
        }),
      ),
    ),
  );
}
