#nullable enable

namespace Playcall.Agents
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Threading.Tasks;
    using Playcall.Transport;
    using Playcall.Wire;
    using Playcall.Wire.Fields;

    /// <summary>Policies that servers run, or a listening trainer.</summary>
    internal sealed class Servers : ISource
    {
        // How long connecting waits for the other replicas, so that the first agents are spread too.
        private const double StragglerSeconds = 1;
        private const int ConnectCheckMilliseconds = 10;

        private readonly ReplicaPool _pool;

        private Servers(ReplicaPool pool)
        {
            _pool = pool;
        }

        public object Gate => _pool.Gate;

        public static async Task<Servers> ConnectAsync(IEnumerable<string> addresses, ClientOptions options)
        {
            var parsed = addresses.Select(Parse).Distinct().ToArray();
            Check(parsed, options);
            for (var pool = new ReplicaPool(parsed, options); ;)
            {
                await Task.Delay(ConnectCheckMilliseconds).ConfigureAwait(false);
                lock (pool.Gate)
                {
                    if (pool.AnyUsable && (pool.AllTried || pool.Now >= StragglerSeconds))
                    {
                        return new Servers(pool);
                    }
                    if (pool.AllTried && (pool.AllDeny || pool.Now >= options.WaitForServer.TotalSeconds))
                    {
                        var error = pool.Unreachable();
                        pool.Close();
                        throw error;
                    }
                }
            }
        }

        public IBackend Start(string policy, IAgentListener listener) => new RemoteBackend(_pool, policy, listener);

        public async Task<Policy> DescribeAsync(string policy)
        {
            var response = await MetadataCall.AskAsync(_pool, policy).ConfigureAwait(false);
            return Policy.Read(ProtoReader.Find(response, GetPolicyResponseField.Policy).Bytes);
        }

        public async Task<IReadOnlyList<Policy>> ListPoliciesAsync() =>
            ReadPolicies(await MetadataCall.AskAsync(_pool, null).ConfigureAwait(false));

        public void Dispose() => _pool.Close();

        private static List<Policy> ReadPolicies(byte[] response)
        {
            var policies = new List<Policy>();
            for (var reader = new ProtoReader(response); reader.Next();)
            {
                if (reader.Field == ListPoliciesResponseField.Policies)
                {
                    policies.Add(Policy.Read(reader.Bytes));
                }
            }
            return policies;
        }

        private static Uri Parse(string address) =>
            Uri.TryCreate(address, UriKind.Absolute, out var uri) && uri.Scheme is "ws" or "wss"
                ? uri
                : throw PlaycallException.BadInput($"\"{address}\" is not ws://HOST:PORT or wss://HOST:PORT");

        private static void Check(Uri[] addresses, ClientOptions options)
        {
            if (addresses.Length == 0)
            {
                throw PlaycallException.BadInput("give at least one address, such as ws://localhost:50052");
            }
            foreach (var address in addresses)
            {
                _ = options.TokenFor(address);
            }
            if (options.HangTimeout <= TimeSpan.Zero || options.FailoverTimeout < TimeSpan.Zero)
            {
                throw PlaycallException.BadInput("HangTimeout must be above zero, and FailoverTimeout not below");
            }
            if (options.ClientCertificate is { HasPrivateKey: false })
            {
                throw PlaycallException.BadInput("ClientCertificate has no private key");
            }
            if ((options.CertificateAuthorities != null || options.ClientCertificate != null)
                && Array.Find(addresses, address => address.Scheme == "ws") is { } plain)
            {
                throw PlaycallException.BadInput($"certificates need wss:// addresses, not {plain.OriginalString}");
            }
        }
    }
}
