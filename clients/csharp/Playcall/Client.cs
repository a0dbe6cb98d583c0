#nullable enable

namespace Playcall
{
    using System;
    using System.Collections.Generic;
    using System.Threading.Tasks;
    using Playcall.Agents;
    using Playcall.Local;

    /// <summary>
    /// Reaches a game's policies, on servers or inside the game. A game needs only one client, which its groups share.
    /// <code>
    /// using var client = await Client.ConnectAsync("ws://localhost:50052");  // or Client.Load("npc", Npc.Policy)
    /// using var group = client.Group&lt;int&gt;("npc");  // see AgentGroup for the calls of each frame
    /// </code>
    /// </summary>
    public sealed class Client : IDisposable
    {
        private readonly ISource _source;
        private readonly Defaults _defaults = new();
        private readonly List<IDisposable> _groups = new();
        private bool _disposed;

        private Client(ISource source)
        {
            _source = source;
        }

        /// <summary>Connects to the addresses in the environment variable PLAYCALL_WEBSOCKET.</summary>
        public static async Task<Client> ConnectAsync(ClientOptions? options = null) =>
            await ConnectAsync(Defaults.Addresses(), options).ConfigureAwait(false);

        /// <summary>Completes once a server answers at an address such as "ws://localhost:50052".</summary>
        public static Task<Client> ConnectAsync(string address, ClientOptions? options = null) =>
            ConnectAsync(new[] { address }, options);

        /// <summary>Completes once a replica answers. Each record of a DNS name is a replica.</summary>
        public static async Task<Client> ConnectAsync(IEnumerable<string> addresses, ClientOptions? options = null) =>
            new(await Servers.ConnectAsync(addresses, options ?? new ClientOptions()).ConfigureAwait(false));

        /// <summary>Runs a policy inside the game, in its groups' polls. It uses no thread, timer or socket.</summary>
        /// <param name="name">What groups and saved games call the policy.</param>
        /// <param name="policy">The property Policy of a class that <c>trainer compile</c> wrote.</param>
        public static Client Load(string name, LocalPolicy policy) => Load((name, policy));

        /// <summary>The same for several, as in <c>Client.Load(("orc", Orc.Policy), ("elf", Elf.Policy))</c>.</summary>
        public static Client Load(params (string Name, LocalPolicy Policy)[] policies) =>
            new(new LocalPolicies(policies));

        /// <summary>Makes a group of agents that play one policy. It sends nothing yet.</summary>
        /// <typeparam name="TKey">What the game calls its agents, such as an int or a string.</typeparam>
        /// <param name="policy">"npc" gives each new agent the current version, and "npc@3" always that one.</param>
        /// <param name="sample">
        /// Whether to sample actions or take the best. If unset, a new agent plays as its version was scored, and a
        /// saved one as it did.
        /// </param>
        /// <param name="seed">
        /// The nth agent spawned, from 0, samples with seed + n. By default it comes from the environment
        /// variable PLAYCALL_SEED, or else is random.
        /// </param>
        public AgentGroup<TKey> Group<TKey>(string policy, bool? sample = null, ulong? seed = null)
            where TKey : notnull
        {
            _ = policy ?? throw new ArgumentNullException(nameof(policy));
            lock (_source.Gate)
            {
                CheckOpen();
                var group = new AgentGroup<TKey>(_source, _groups, policy, sample, seed ?? _defaults.NextSeed());
                _groups.Add(group);
                return group;
            }
        }

        /// <summary>What "npc" or "npc@3" takes and gives.</summary>
        public Task<Policy> DescribeAsync(string policy) =>
            _source.DescribeAsync(policy ?? throw new ArgumentNullException(nameof(policy)));

        /// <summary>The current version of every policy.</summary>
        public Task<IReadOnlyList<Policy>> ListPoliciesAsync() => _source.ListPoliciesAsync();

        /// <summary>Disposes of the groups that are left, and disconnects.</summary>
        public void Dispose()
        {
            lock (_source.Gate)
            {
                _disposed = true;
                Array.ForEach(_groups.ToArray(), group => group.Dispose());
                _source.Dispose();
            }
        }

        private void CheckOpen()
        {
            if (_disposed)
            {
                throw new ObjectDisposedException(nameof(Client));
            }
        }
    }
}
