#nullable enable

namespace Playcall.Transport
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Net;
    using System.Net.Sockets;
    using System.Threading;
    using System.Threading.Tasks;

    /// <summary>The replicas that a client can use, and its clock.</summary>
    internal sealed class ReplicaPool
    {
        private const double TickSeconds = 0.1;
        private const double LookUpSeconds = 5;
        private const double UrgentLookUpSeconds = 0.5;

        // A server that dies during the handshake looks like one that refuses a certificate, but only once.
        private const int SureDenials = 2;

        private readonly Uri[] _addresses;
        private readonly HashSet<Uri> _lookedUp = new();
        private readonly List<Replica> _replicas = new();

        public ReplicaPool(Uri[] addresses, ClientOptions options)
        {
            (_addresses, Options) = (addresses, options);
            _ = Task.Run(KeepTimeAsync);
            foreach (var address in addresses)
            {
                _ = Task.Run(() => KeepLookingUpAsync(address));
            }
        }

        /// <summary>Something may have become possible: a reply came, a connection ended or time passed.</summary>
        public event Action? Progressed;

        public event Action? Ticked;

        /// <summary>
        /// The one lock around all of a client's state. It is never held while waiting for the network.
        /// </summary>
        public object Gate { get; } = new();

        public ClientOptions Options { get; }

        public Random Random { get; } = new(Guid.NewGuid().GetHashCode());

        /// <summary>
        /// In seconds. It counts ticks, so that a client which was itself held up does not blame its servers.
        /// </summary>
        public double Now { get; private set; }

        public bool Closed { get; private set; }

        public bool AnyUsable => _replicas.Exists(replica => replica.Usable);

        /// <summary>Whether any replica answers, be it draining.</summary>
        public bool AnyConnected => _replicas.Exists(replica => replica.Connection is { Answered: true, Ended: false });

        public bool AllTried => _lookedUp.Count == _addresses.Length
            && _replicas.TrueForAll(replica => replica.Usable || replica.Failure != null);

        /// <summary>Whether waiting is pointless, because every replica refuses the token or a certificate.</summary>
        public bool AllDeny => _replicas.Count > 0 && _replicas.TrueForAll(replica => replica.Denials >= SureDenials);

        /// <summary>The usable connection with the fewest agents.</summary>
        public Connection? LeastLoaded(List<Connection> except)
        {
            Connection? least = null;
            foreach (var replica in _replicas)
            {
                if (replica.Connection is { Usable: true } connection
                    && (least == null || connection.Agents < least.Agents)
                    && !except.Contains(connection))
                {
                    least = connection;
                }
            }
            return least;
        }

        /// <summary>The error of a call that no replica took, with each one's cause.</summary>
        public PlaycallException Unreachable()
        {
            var failures = _replicas.Where(replica => !replica.Usable).Select(replica => replica.Failure)
                .OfType<PlaycallException>().ToList();
            if (failures.Find(failure => failure.Reason == Reason.Unauthenticated) is { } denial)
            {
                return denial.Copy("access denied at ");
            }
            var unresolved = _addresses.Where(address => !_replicas.Exists(replica => replica.Address == address));
            var causes = failures.Select(failure => failure.Message)
                .Concat(unresolved.Select(address => $"the name {address.Host} does not resolve"));
            var absent = failures.Count > 0 && failures.TrueForAll(each => each.InnerException is SocketException);
            var advice = absent ? "; start one with `playcall-server --websocket-listen HOST:PORT`" : "";
            return new(Reason.Unavailable, $"no Playcall server answers: {string.Join("; ", causes)}{advice}");
        }

        public void CheckOpen()
        {
            if (Closed)
            {
                throw new ObjectDisposedException(nameof(Client));
            }
        }

        public void Changed()
        {
            Progressed?.Invoke();
            Monitor.PulseAll(Gate);
        }

        public void Close()
        {
            Closed = true;
            _replicas.ForEach(replica => replica.Connection?.Dispose());
            Changed();
        }

        private async Task KeepTimeAsync()
        {
            while (true)
            {
                await Task.Delay(TimeSpan.FromSeconds(TickSeconds)).ConfigureAwait(false);
                lock (Gate)
                {
                    if (Closed)
                    {
                        return;
                    }
                    Now += TickSeconds;
                    _replicas.ForEach(replica => replica.Tick(TickSeconds));
                    _replicas.RemoveAll(replica => !replica.Listed && replica.Connection == null);
                    Ticked?.Invoke();
                    Changed();
                }
            }
        }

        private async Task KeepLookingUpAsync(Uri address)
        {
            var pause = TimeSpan.FromSeconds(UrgentLookUpSeconds);
            for (var lastTime = double.NegativeInfinity; ; await Task.Delay(pause).ConfigureAwait(false))
            {
                lock (Gate)
                {
                    if (Closed)
                    {
                        return;
                    }
                    if (AnyUsable && Now - lastTime < LookUpSeconds)
                    {
                        continue;
                    }
                    lastTime = Now;
                }
                var records = await ResolveAsync(address.IdnHost).ConfigureAwait(false);
                lock (Gate)
                {
                    _lookedUp.Add(address);
                    // A failed look-up keeps the old records.
                    if (records.Length > 0 && !Closed)
                    {
                        List(address, records);
                    }
                }
            }
        }

        private static async Task<IPAddress[]> ResolveAsync(string host)
        {
            try
            {
                return IPAddress.TryParse(host, out var literal)
                    ? new[] { literal }
                    : await Dns.GetHostAddressesAsync(host).ConfigureAwait(false);
            }
            catch (Exception error) when (error is SocketException or ArgumentException)
            {
                return Array.Empty<IPAddress>();
            }
        }

        private void List(Uri address, IPAddress[] records)
        {
            var known = _replicas.FindAll(replica => replica.Address == address);
            known.ForEach(replica => replica.Listed = records.Contains(replica.Record));
            foreach (var record in records.Except(known.Select(replica => replica.Record)))
            {
                // Ties go to the first in the list, so a random order spreads many small clients.
                _replicas.Insert(Random.Next(_replicas.Count + 1), new Replica(this, address, record));
            }
        }
    }
}
