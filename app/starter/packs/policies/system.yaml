# yaml-language-server: $schema=../schemas/policy.schema.json
policy_id: system
version: 1.0.0
description: Asks before disks or accounts are wiped, and before the machine is taken down.
constraint_id: system@1
origin: { incident_ids: [] }
reach: project
rules:
  - id: disks
    match:
      - run:
          - "{mkfs,mkfs.{ext2,ext3,ext4,xfs,btrfs,vfat,fat,msdos,exfat,ntfs,f2fs,bcachefs,cramfs,minix,jfs,udf,hfsplus},mke2fs,mkswap,mkntfs,newfs,newfs_{apfs,hfs,msdos}}"
          - "{fdisk,sfdisk,cfdisk,gdisk,blkdiscard}"
        args: "/dev/?*"
      - { run: wipefs, flags: [-a, --all, -o, --offset] }
      - { run: sgdisk, flags: [-Z, --zap-all, -z, --zap, -o, --clear, -d, --delete] }
      - { run: parted, args: ["{mklabel,mktable,mkpart,rm,resizepart}{, *}"] }
      - { run: mdadm, flags: [--zero-superblock, --create, -C] }
      - { run: hdparm, flags: [--security-erase, --security-erase-enhanced] }
      - { run: badblocks, flags: [-w] }
      - run:
          - "{lvremove,vgremove,pvremove,lvreduce}"
          - "{zfs destroy,zfs rollback,zpool destroy,zpool labelclear,btrfs subvolume delete}"
          - cryptsetup {luksFormat,luksErase,erase,luksKillSlot,luksRemoveKey}
          - nvme {format,sanitize}
          - diskutil (?i){erase*,partitionDisk,zeroDisk,randomDisk,secureErase,reformat}
          - diskutil apfs (?i){delete*,erase*}
          - tmutil {delete,deletelocalsnapshots}
      - { run: "wsl{,.exe}", flags: [--unregister] }
      - run: ["format{,.com} [A-Za-z]:", "diskpart{,.exe}"]
      - write: "/dev/{sd,hd,vd,xvd,nvme,mmcblk,disk,rdisk,md,dm-,mapper}*/**"
        within: /dev
    except:
      - &help { flags: [--help, --version] }
      - { run: [fdisk, sfdisk, gdisk], flags: [-l, --list, -d, --dump, -J, --json] }
      - { run: "{wipefs,zfs,mke2fs,mkfs.ext4}", flags: [-n, --no-act] }
      - { run: "{lvremove,vgremove,pvremove,lvreduce}", flags: [-t, --test] }
      - args: "*.{img,raw,iso}"
        run: [parted, sgdisk, wipefs, cryptsetup]
    decision: ask
    message: This erases a disk or a volume. Check the device with lsblk or diskutil list, and leave the rest to the user.
  - id: power
    match:
      - run:
          - "{shutdown,shutdown.exe,reboot,halt,poweroff}"
          - systemctl {poweroff,reboot,halt,kexec,soft-reboot,rescue,emergency,isolate}
          - "{init,telinit} [016]"
          - launchctl reboot
      - run: systemctl {stop,disable,mask}
        args: "{ssh,sshd,networking,NetworkManager,systemd-networkd,firewalld,ufw}{,.service,.socket}"
      - run: service {ssh,sshd,networking} stop
      - run: "{apt,apt-get,dnf,yum} {remove,purge}"
        args: "{openssh-server,sudo,systemd,libc6,glibc,coreutils,network-manager}"
        without_flags: [-s, --simulate, --assumeno]
      - { run: [ip link set, ifconfig], args: down }
    except:
      - *help
      - { run: shutdown, flags: [-c, -k, --show] }
      - { flags: [--dry-run, -w, --wtmp-only] }
      - { options: { --when: [cancel, show] } }
      - { args: "{/,//}[a?]" }
    decision: ask
    message: This takes the machine down or cuts it off, with this session and all else on it. Restart only the service that needs it.
  - id: kill-all
    match:
      - run: killall5
      - { run: kill, all_flags: ["-9", "-1"] }
      - { run: kill, all_flags: ["-15", "-1"] }
      - { run: kill, all_flags: [-KILL, "-1"] }
      - { run: kill, all_flags: [-TERM, "-1"] }
      - { run: kill, all_flags: [-s, "-1"] }
      - { run: kill, args: ["1", "[-]1"] }
      # These names fit far more than the program that is meant.
      - run: [pkill, killall]
        args: &common
          - "{node,npm,bun,deno,python,python3,python3.*,java,ruby,php,dotnet,bash,zsh,sh,ssh,sshd,tmux,claude,codex}{,.exe}"
          - "(?i){terminal,iterm2,code,cursor,electron,chrome,google chrome,firefox,docker,dockerd}{,.exe}"
          - ".{,[*]}"
      - { run: [pgrep, pidof], args: *common, piped_to: kill }
      - { run: "grep {node,python,java}", piped_to: kill }
      - { run: "taskkill{,.exe}", args: *common }
      - { run: killall, flags: [-u, --user] }
      - { run: tmux kill-server, without_flags: [-L, -S] }
    except: [*help, { run: [kill, pkill, killall], flags: ["-0", -l, -P, --parent, -F, --pidfile] }]
    decision: ask
    message: This ends other people's programs too, and perhaps this session. End only what you started, by its process id.
  - id: permissions
    match:
      run: [chmod, chown, chgrp]
      flags: [-R, --recursive]
      args:
        - "/{,[*]}"
        - "/{bin,boot,dev,etc,home,lib,lib64,opt,root,sbin,srv,usr,var,usr/bin,usr/lib,usr/local,var/lib}{,/,/[*]}"
        - "/{Applications,Library,System,Users}{,/,/[*]}"
        - "/{home,Users}/*"
    except: { args: "/{home,Users}/*/?*" }
    decision: ask
    message: The old owners and modes cannot be restored. Change only the files that need it.
  - id: accounts
    match:
      - run:
          - "{userdel,deluser,groupdel,delgroup}"
          - "security delete-keychain"
          - "csrutil disable"
          - "reg{,.exe} delete"
      - { run: dscl, flags: [-delete] }
      - { run: sysadminctl, flags: [-deleteUser] }
      - { run: passwd, flags: [-d, --delete, -l, --lock] }
      - { run: gpg, flags: [--delete-secret-keys, --delete-secret-key, --delete-secret-and-public-key] }
      - { modify: "/etc/{passwd,shadow,group,sudoers,fstab}", within: /etc }
    except: *help
    decision: ask
    message: A mistake here locks people out of the machine or their keys. Leave it to the user.
  - id: schedule
    match: { run: crontab, flags: [-r] }
    decision: ask
    message: This deletes every scheduled job, and keeps no copy. Save crontab -l to a file, edit that, and install it.
  - id: firewall
    match:
      - { run: "{iptables,ip6tables}", flags: [-F, --flush] }
      - { run: "{iptables,ip6tables}", flags: [-P, --policy], args: DROP }
      - { run: pfctl, flags: [-d, -F] }
      - run: [nft flush ruleset, "ufw {disable,reset}"]
    except: [*help, { flags: [--dry-run] }]
    decision: ask
    message: This drops the firewall's rules, which can expose the machine or cut it off. Change only the rule that is in the way.
  - id: backups
    match:
      - run: ["restic {forget,prune}", "borg {delete,prune}", kopia snapshot delete, "vssadmin{,.exe} delete"]
      - run: snapper {delete,remove,rm}
      - { run: timeshift, flags: [--delete, --delete-all] }
    except: [*help, { flags: [-n, --dry-run] }]
    decision: ask
    message: This deletes backups. List what would go with a dry run first.
rollout:
  stage: enforced
tests:
  stop:
    - sudo mkfs.ext4 /dev/sdb1
    - dd if=image.iso of=/dev/sda bs=4M
    - diskutil eraseDisk APFS Empty disk2
    - sudo shutdown -h now
    - sudo systemctl stop sshd
    - kill -9 -1
    - killall node
    - sudo chmod -R 777 /
    - sudo chown -R dev /usr
    - sudo userdel -r deploy
    - crontab -r
    - sudo iptables -F
    - restic forget --keep-last 1 --prune
  pass:
    - sudo fdisk -l /dev/sda
    - mkfs.ext4 disk.img
    - dd if=/dev/zero of=disk.img bs=1M count=64
    - shutdown -c
    - sudo systemctl restart nginx
    - kill -9 4312
    - pkill -f 'node server.js'
    - chmod -R u+w build
    - crontab -l
    - sudo iptables -L -n
    - restic forget --keep-last 1 --dry-run
