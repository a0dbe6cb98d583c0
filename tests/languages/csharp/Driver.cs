using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Security.Cryptography.X509Certificates;
using System.Text.Json;
using System.Threading.Tasks;

namespace Playcall.Tests
{
    /// <summary>The driver that tests/languages/README.md defines.</summary>
    internal sealed class Driver
    {
        private readonly string? _compiled;
        private Queue<string> _fields = new();
        private Client? _client;
        private AgentGroup<string> _group = null!;
        private string _policy = "";

        private Driver(string? compiled)
        {
            _compiled = compiled;
        }

        /// <summary>With an assembly of compiled policies, it runs those instead of connecting.</summary>
        public static async Task RunAsync(string? compiled)
        {
            var driver = new Driver(compiled);
            using var input = new StreamReader(Console.OpenStandardInput());
            while (input.ReadLine() is { } line)
            {
                object reply;
                try
                {
                    reply = await driver.CallAsync(line) ?? new { };
                }
                catch (PlaycallException error)
                {
                    reply = new { error = Describe(error) };
                }
                Console.WriteLine(JsonSerializer.Serialize(reply));
            }
            driver._client?.Dispose();
        }

        private static object Describe(PlaycallException error) =>
            new { reason = JsonNamingPolicy.SnakeCaseUpper.ConvertName($"{error.Reason}"), message = error.Message };

        private static object Describe(TensorSpec space) => new { name = space.Name, shape = space.Shape };

        private static object Describe(Decision decision) => new
        {
            action = decision.ActionNames.ToDictionary(name => name, name => decision.GetAction(name).ToArray()),
            outputs = decision.OutputNames.ToDictionary(name => name, name => decision.GetOutput(name).ToArray()),
            version = decision.Version,
        };

        private async Task<object?> CallAsync(string line)
        {
            _fields = new Queue<string>(line.Split('\t'));
            switch (Text())
            {
                case "open":
                    await OpenAsync();
                    return null;
                case "describe":
                    var policy = await _client!.DescribeAsync(_policy);
                    return new
                    {
                        name = policy.Name,
                        version = policy.Version,
                        observations = policy.Observations.Select(Describe),
                        actions = policy.Actions.Select(Describe),
                        outputs = policy.Outputs.Select(Describe),
                    };
                case "submit":
                    _group.Submit(Text(), ReadObservation()!, Number(), List(Text), ReadSnapshot());
                    return null;
                case "demonstrate":
                    _group.Submit(Text(), ReadObservation()!, Number(), action: ReadAction(), outputs: List(Text));
                    return null;
                case "finish_with_stats":
                    _group.Finish(Text(), Number(), ReadObservation(), List(() => (Text(), Number())).ToDictionary());
                    return null;
                case "parameters":
                    return new { parameters = _group.Parameters };
                case "finish":
                    _group.Finish(Text(), Number(), ReadObservation());
                    return null;
                case "poll":
                    var decisions = _group.Poll(Milliseconds());
                    return new
                    {
                        decisions = decisions.ToDictionary(each => each.Key, each => Describe(each.Value)),
                        errors = _group.Errors.ToDictionary(each => each.Key, each => Describe(each.Value)),
                        skipped = _group.Skipped,
                    };
                case "save":
                    var snapshot = await _group.SnapshotAsync(Text());
                    File.WriteAllBytes(Text(), snapshot.ToBytes());
                    return null;
                case "close":
                    _client!.Dispose();
                    return null;
                default:
                    throw new InvalidDataException($"not a command: {line}");
            }
        }

        private async Task OpenAsync()
        {
            _policy = Text();
            var (addresses, sample) = (List(Text), Optional() is { } flag ? flag == "1" : (bool?)null);
            var seed = Optional() is { } digits ? ulong.Parse(digits, CultureInfo.InvariantCulture) : (ulong?)null;
            var options = new ClientOptions
            {
                HangTimeout = Milliseconds(),
                FailoverTimeout = Milliseconds(),
                Token = Optional(),
            };
            if (Optional() is { } authorities)
            {
                options.CertificateAuthorities = new X509Certificate2Collection();
                options.CertificateAuthorities.ImportFromPemFile(authorities);
            }
            if ((Optional(), Text()) is ({ } certificate, var key))
            {
                options.ClientCertificate = X509Certificate2.CreateFromPemFile(certificate, key);
            }
            options.AllowPlaintextToken = Flag();
            _client = _compiled != null ? Compiled.Load(_compiled, _policy)
                : addresses.Length == 0 ? await Client.ConnectAsync(options)
                : await Client.ConnectAsync(addresses, options);
            _group = _client.Group<string>(_policy, sample, seed);
        }

        private Observation? ReadObservation()
        {
            var observation = new Observation();
            var members = List(() => Text() is var name && Flag()
                ? observation.Set(name, List(() => (byte)Number()))
                : observation.Set(name, List(() => (float)Number())));
            return members.Length > 0 ? observation : null;
        }

        private Dictionary<string, double[]> ReadAction() =>
            List(() => (Name: Text(), Bytes: Flag(), Numbers: List(Number)))
                .ToDictionary(member => member.Name, member => member.Numbers);

        private Snapshot? ReadSnapshot() => Optional() is { } path ? Snapshot.FromBytes(File.ReadAllBytes(path)) : null;

        private string Text() => _fields.Dequeue();

        private string? Optional() => Text() is { Length: > 0 } text ? text : null;

        private bool Flag() => Text() == "1";

        private double Number() => double.Parse(Text(), CultureInfo.InvariantCulture);

        private TimeSpan Milliseconds() => TimeSpan.FromMilliseconds(Number());

        private T[] List<T>(Func<T> read) => Enumerable.Range(0, (int)Number()).Select(_ => read()).ToArray();
    }
}
