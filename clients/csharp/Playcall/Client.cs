#nullable enable

namespace Playcall
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Threading.Tasks;
    using Playcall.Transport;
    using Playcall.Wire;
    using Playcall.Wire.Fields;

    /// <summary>
    /// Keeps one WebSocket to each replica. A game needs only one client, which all of its groups share.
    /// <code>
    /// using var client = await Client.ConnectAsync("ws://localhost:50052");
    /// using var group = client.Group&lt;int&gt;(policy);  // see AgentGroup for the calls of each frame
    /// </code>
    /// </summary>
    public sealed class Client : IDisposable
    {
        // How long connecting waits for the other replicas, so that the first agents are spread too.
        private const double StragglerSeconds = 1;
        private const int ConnectCheckMilliseconds = 10;

        private readonly ReplicaPool _pool;
        private readonly List<IDisposable> _groups = new();

        private Client(ReplicaPool pool)
        {
            _pool = pool;
        }

        /// <summary>Completes once a server answers at an address such as "ws://localhost:50052".</summary>
        public static Task<Client> ConnectAsync(string address, ClientOptions? options = null) =>
            ConnectAsync(new[] { address }, options);

        /// <summary>Completes once a replica answers. Each record of a DNS name is a replica.</summary>
        public static async Task<Client> ConnectAsync(IEnumerable<string> addresses, ClientOptions? options = null)
        {
            options ??= new ClientOptions();
            var parsed = addresses.Select(Parse).Distinct().ToArray();
            Check(parsed, options);
            for (var pool = new ReplicaPool(parsed, options); ;)
            {
                await Task.Delay(ConnectCheckMilliseconds).ConfigureAwait(false);
                lock (pool.Gate)
                {
                    if (pool.AnyUsable && (pool.AllTried || pool.Now >= StragglerSeconds))
                    {
                        return new Client(pool);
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

        /// <summary>Makes a group of agents that play one policy. It sends nothing yet.</summary>
        /// <typeparam name="TKey">What the game calls its agents, such as an int or a string.</typeparam>
        /// <param name="policy">"npc" gives each new agent the current version, and "npc@3" always that one.</param>
        /// <param name="sample">
        /// Whether to sample actions or take the best. If unset, a new agent plays as its version was scored, and a
        /// saved one as it did.
        /// </param>
        /// <param name="seed">The nth agent spawned, from 0, samples with seed + n. By default it is random.</param>
        public AgentGroup<TKey> Group<TKey>(string policy, bool? sample = null, ulong? seed = null)
            where TKey : notnull
        {
            _ = policy ?? throw new ArgumentNullException(nameof(policy));
            lock (_pool.Gate)
            {
                _pool.CheckOpen();
                var firstSeed = seed ?? (((ulong)_pool.Random.Next() << 21) ^ (ulong)_pool.Random.Next());
                var group = new AgentGroup<TKey>(_pool, _groups, policy, sample, firstSeed);
                _groups.Add(group);
                return group;
            }
        }

        /// <summary>What "npc" or "npc@3" takes and gives.</summary>
        public async Task<Policy> DescribeAsync(string policy)
        {
            _ = policy ?? throw new ArgumentNullException(nameof(policy));
            var response = await MetadataCall.AskAsync(_pool, policy).ConfigureAwait(false);
            return new Policy(ProtoReader.Find(response, GetPolicyResponseField.Policy).Bytes);
        }

        /// <summary>The current version of every policy.</summary>
        public async Task<IReadOnlyList<Policy>> ListPoliciesAsync() =>
            ReadPolicies(await MetadataCall.AskAsync(_pool, null).ConfigureAwait(false));

        /// <summary>Disposes of the groups that are left, and disconnects.</summary>
        public void Dispose()
        {
            lock (_pool.Gate)
            {
                Array.ForEach(_groups.ToArray(), group => group.Dispose());
                _pool.Close();
            }
        }

        private static List<Policy> ReadPolicies(byte[] response)
        {
            var policies = new List<Policy>();
            for (var reader = new ProtoReader(response); reader.Next();)
            {
                if (reader.Field == ListPoliciesResponseField.Policies)
                {
                    policies.Add(new Policy(reader.Bytes));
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
